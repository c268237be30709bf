export type { BackendCall } from "./backends/intercept.js";
export { FaultyLink, type LinkFault } from "./faulty-link.js";
