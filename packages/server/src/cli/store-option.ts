import { openStore, type Store } from "@lk/store";
import { LkError } from "@lk/watch";

/** Opens the store that `--store` names. @throws `LK_INVALID_OPTION` */
export async function openNamedStore(url: string): Promise<Store> {
  try {
    return await openStore(url);
  } catch (cause) {
    if (!(cause instanceof LkError)) throw cause;
    throw new LkError("LK_INVALID_OPTION", `--store: ${cause.message}`, { cause });
  }
}
