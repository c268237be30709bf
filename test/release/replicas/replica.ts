import type { Commands, Settings } from "../program/replica.ts";

/** A running replica, as a test sees it. */
export interface Replica {
  readonly name: string;
  call<Name extends keyof Commands>(
    command: Name,
    ...args: Parameters<Commands[Name]>
  ): Promise<Awaited<ReturnType<Commands[Name]>>>;
  /** Closes its system and then its store, as a deploy does, and resolves once it is gone. */
  stop(): Promise<void>;
  /** Ends it with no chance to write anything more. Does nothing if it is gone. */
  kill(): Promise<void>;
}

/** What it takes to start a replica. */
export interface Launch {
  /** The folder of the compiled program. */
  readonly program: string;
  readonly settings: Settings;
  /** Hears what lk gives to `onError`, in the form of `describeError`. */
  readonly onError: (error: unknown) => void;
}
