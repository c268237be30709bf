export {
  type ComposeOptions,
  type ComposeStack,
  parseCompose,
  readCompose,
} from "./compose/read.js";
export { type AddressCursor, AddressPool } from "./pools/address-pool.js";
export { PortPool, type PortRange, type PortSpace, type Protocol } from "./pools/port-pool.js";
export type {
  AttachmentSpec,
  NetworkSpec,
  PortSpec,
  ServiceSpec,
  StackSpec,
  SubnetSpec,
} from "./stack/spec.js";
