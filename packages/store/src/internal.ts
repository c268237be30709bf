// Shared by lk's own packages, which are released together. Not part of the public API.
export type { Backend, Proposal, Verdict, Write } from "./backends/backend.js";
export { type BackendCall, intercept } from "./backends/intercept.js";
export { type Claim, type Claimable, claimOf, handBackAll, handedBack } from "./claims.js";
export { namesOf, recordId } from "./collection.js";
export { fenced } from "./committer.js";
export { storeClosed } from "./connection.js";
export { checkKey, encodeValue, tooLarge } from "./encoding.js";
export { openThrough } from "./open.js";
export { Queries, type Querier } from "./query.js";
export { recordsOn, type Session } from "./records.js";
export { type PagedWatchHost, watchPages } from "./paged-watch.js";
export { type Batch, batchHandler, type PagedChanges } from "./replica/batch.js";
export type { Part } from "./replica/partition.js";
export { Replica } from "./replica/replica.js";
export { type Subscriber, Subscription } from "./replica/subscription.js";
export { Table, tableFor } from "./replica/table.js";
export { coreOf, type StoreCore } from "./store.js";
export { readerOf } from "./reader.js";
export { attachReport } from "./transaction.js";
export {
  provideRunningScope,
  runningScope,
  type WorkerInfo,
  type WorkHost,
  workHost,
} from "./work-host.js";
export { type WriteObserver, writeObservers } from "./write-observer.js";
