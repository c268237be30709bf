export type { Backoff } from "./backoff.js";
export { type Clock, systemClock } from "./clock.js";
export { LkError, type LkErrorOptions, type Outcome } from "./errors.js";
export { Fanout, type FanoutOptions, type FanoutWatchOptions } from "./fanout.js";
export type { Cleanup, Owned } from "./resources.js";
export { type CensusEntry, Scope, type ScopeOptions } from "./scope.js";
export type { Timer } from "./timer.js";
export type { Watch } from "./watcher.js";
export { Triggers, WatchSet } from "./watch-set.js";
