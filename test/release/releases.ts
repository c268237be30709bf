/** A version of lk that users may still run beside the current code. */
export interface Release {
  readonly name: string;
  /** The full hash, since a short one can become ambiguous. */
  readonly commit: string;
}

/** Each row is built from this repository's history, and tested on every backend. */
export const RELEASES: readonly Release[] = [
  { name: "release 1", commit: "89609a3a5d49e30f4a916d1fca060f7e37a53a3b" },
];
