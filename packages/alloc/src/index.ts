export * from "./stacks.js";
export type { AllocateRequest } from "./fleet/counter.js";
export type { Created, Driver, DriverCall } from "./fleet/driver.js";
export { defineFleet, type FleetArgs } from "./fleet/fleet.js";
export type { FleetMethods, FleetStatus } from "./fleet/methods.js";
export {
  type ProcessDriverOptions,
  type ProcessTemplate,
  processDriver,
} from "./fleet/process-driver.js";
export type { ProcessAddress } from "./fleet/process-files.js";
export type { Autoscale, Server, ServerState, UpdateStrategy } from "./fleet/records.js";
export type { FleetDefinition } from "./fleet/settings.js";
