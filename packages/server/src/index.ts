export { createHandler, type Handler } from "./http/handler.js";
export type { HandlerOptions } from "./http/options.js";
export type { NodeStatus } from "./http/status-routes.js";
export type { Term } from "./http/terms.js";
