/** Spends 10 µs on an event, and counts it in shared memory. */
export function handleSlowly(handled: Int32Array): void {
  for (const until = performance.now() + 0.01; performance.now() < until; );
  Atomics.add(handled, 0, 1);
}
