export { type AddressCursor, AddressPool } from "./pools/address-pool.js";
export { PortPool, type PortRange, type PortSpace, type Protocol } from "./pools/port-pool.js";
