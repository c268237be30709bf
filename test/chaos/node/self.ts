import { failureOf, Recorder } from "../history/recorder.ts";
import type { NodeSettings } from "./protocol.ts";

export const settings = JSON.parse(process.env["LK_CHAOS_NODE"] ?? "") as NodeSettings;

/** This thread's history. */
export const history = new Recorder(settings.history, settings.process);

export function report(error: unknown): void {
  history.record({ type: "reported", failure: failureOf(error) });
}
