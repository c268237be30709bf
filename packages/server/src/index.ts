export { runCommand } from "./cli/command.js";
