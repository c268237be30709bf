export { type ConnectOptions, connect } from "./connect.js";
export type { Connection, ConnectionCallOptions } from "./connection.js";
export { definePlugin, type Plugin } from "./definition.js";
export { type PluginHost, type PluginRef, pluginHost } from "./host.js";
export type { PluginOptions } from "./options.js";
