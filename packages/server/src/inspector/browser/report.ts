// The answer to `v1/status`. Only types may come from outside this directory.
export type { NodeStatus as Report } from "../../http/status-routes.js";
export type { Term } from "../../http/terms.js";
