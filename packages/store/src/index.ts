export type { Fence } from "./backends/backend.js";
export {
  type BatchInfo,
  type Change,
  type ChangeHandler,
  type Collection,
  collection,
  type Entry,
  type ValueOf,
  type Watchable,
} from "./collection.js";
export { type Acquisition, type LeaseHolder, leaseHolders, type Leases } from "./leases.js";
export { openStore, type StoreOptions } from "./open.js";
export type { Records } from "./records.js";
export type { Store } from "./store.js";
export type { Transaction } from "./transaction.js";
