const MAX_REPORTS = 1_000;
/** The warnings that this thread has emitted. */
const reported = new Set<string>();

/**
 * Emits the process warning `LK_UNKNOWN_OPTION` for each option that is ignored: once on a thread,
 * and for at most 1,000 options. It never throws. The lower packages word theirs in the same way,
 * through a function that is not public and so cannot be used here.
 */
export function reportUnknownOptions<T extends object>(
  of: string,
  options: T,
  known: readonly (keyof T)[],
): void {
  const given = typeof options === "object" ? Object.keys(options ?? {}) : [];
  for (const key of given.filter((each) => !known.includes(each as keyof T))) {
    const message = `${of} ignores the option "${key}". It takes: ${known.join(", ")}.`;
    if (reported.has(message) || reported.size === MAX_REPORTS) continue;
    reported.add(message);
    process.emitWarning(message, { code: "LK_UNKNOWN_OPTION" });
  }
}
