import { facts, note } from "./dom.js";
import { count } from "./format.js";
import type { Report } from "./report.js";

/** The store's health. */
export function storePanel({ store }: Report): Node[] {
  if (store === undefined) return [note("This node has no store.")];
  const items = Object.entries(store).map(([name, value]): [string, string] => [
    name,
    typeof value === "number" ? count(value) : JSON.stringify(value),
  ]);
  return [facts("facts", items)];
}
