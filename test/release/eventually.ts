import { vi } from "vitest";

/** Repeats a check until it stops throwing. The deadline is generous, since it only ends hangs. */
export function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  return vi.waitFor(check, { timeout: 60_000, interval: 100 });
}
