export * from "./stacks.js";
