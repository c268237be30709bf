import { randomBytes } from "node:crypto";
import { collection, type Records } from "@lk/store";
import { history } from "./self.ts";

const ballast = collection<string>("ballast");
const MOST_RECORDS = 32;

/**
 * A database reuses its log and its free pages, so a full disk may not trouble it for a long time.
 * This uses that room up, and says whether a write then failed.
 */
export async function writeBallast(store: Records): Promise<boolean> {
  let written = 0;
  let refused = false;
  while (!refused && written < MOST_RECORDS) {
    const [key, value] = [`${written++}`, randomBytes(384 * 1024).toString("base64")];
    refused = !(await history.attempt("ballast", null, () => store.put(ballast, key, value)));
  }
  return refused;
}

export async function dropBallast(store: Records): Promise<boolean> {
  await Promise.all((await store.list(ballast)).map(({ key }) => store.delete(ballast, key)));
  return true;
}
