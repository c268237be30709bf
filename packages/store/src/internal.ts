// Shared by lk's own packages, which are released together. Not part of the public API.
export type { Backend, Proposal, Verdict, Write } from "./backends/backend.js";
export { type BackendCall, intercept } from "./backends/intercept.js";
export { type Claim, type Claimable, claimOf, handBackAll, handedBack } from "./claims.js";
export { namesOf, recordId } from "./collection.js";
export { fenced } from "./committer.js";
export { checkKey, encodeValue, tooLarge } from "./encoding.js";
export { openThrough } from "./open.js";
export { recordsOn, type Session } from "./records.js";
export { changeOf, Replica } from "./replica/replica.js";
export { type Batch, Subscription } from "./replica/subscription.js";
export { batchHandler, coreOf, type StoreCore } from "./store.js";
export { readerOf } from "./reader.js";
export { attachReport } from "./transaction.js";
export { type WorkerInfo, type WorkHost, workHost } from "./work-host.js";
export { type WriteObserver, writeObservers } from "./write-observer.js";
