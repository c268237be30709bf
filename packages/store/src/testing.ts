export { type BackendCall, FaultyLink, type LinkFault } from "./faulty-link.js";
