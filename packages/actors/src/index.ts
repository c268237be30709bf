export { transfer } from "./calls/packing.js";
export type { Ask, CallOptions, KeyedRef, Ref, Tell } from "./calls/ref.js";
export { type Actor, defineActor, reentrant } from "./definition.js";
export type { ActorEvent, LifecycleEvents, Listenable, TermEnding } from "./events.js";
export type { ActorContext, Down } from "./actor-context.js";
export type { SystemCensusEntry } from "./host/host.js";
export type { LeaderOptions } from "./leadership/campaign.js";
export type { ShardPlace } from "./leadership/gate.js";
export type {
  ActorStatus,
  CrashReport,
  FailureCounts,
  GaugeReading,
  SupervisorStatus,
  SystemStatus,
  ThreadStatus,
} from "./status.js";
export { refOf } from "./supervision/sibling-refs.js";
export {
  type ChildOptions,
  type Children,
  type ChildSpec,
  child,
  type Handles,
  type KeyedOptions,
  keyed,
  type RefOf,
  type Restart,
  type SpawnOptions,
  type Strategy,
  type SupervisionSpec,
  supervisor,
} from "./supervision/spec.js";
export type {
  ByKey,
  ShardedSpec,
  ShardedSupervisor,
  Supervisor,
  SupervisorSpec,
} from "./supervision/supervisor.js";
export { startSystem, type System, type SystemOptions } from "./system.js";
export { type Topic, topic } from "./topic.js";
