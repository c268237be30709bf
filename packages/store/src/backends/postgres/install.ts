import { LkError } from "@lk/watch";
import { definitions, FORMAT_VERSION } from "./schema.js";
import { type Session, stateOf } from "./session.js";

/** What a replica hears when another has created the schema, or a table in it, just before. */
const LOST_THE_RACE = ["42P06", "42P07", "23505"];

/** Makes sure that the schema holds an lk store that this version can use. */
export async function install(session: Session, schema: string, quoted: string): Promise<void> {
  const [found] = await session.rows<{ tables: string[] }>(
    `SELECT ARRAY(SELECT relname::text FROM pg_class WHERE relnamespace = n.oid) AS tables
     FROM pg_namespace n WHERE nspname = $1`,
    [schema],
  );
  if (found?.tables.includes("lk_bounds")) return await checkFormat(session, quoted);
  if (found?.tables.length) {
    const message = `The schema ${quoted} holds other tables, and is unchanged. Name a new one.`;
    throw new LkError("LK_NOT_A_STORE", message);
  }
  try {
    // One message, and so one transaction, which a paused client cannot leave half done.
    await session.rows(`
      SELECT pg_advisory_xact_lock(hashtext('lk'), hashtext('${quoted}'));
      ${found === undefined ? `CREATE SCHEMA ${quoted};` : ""}
      ${definitions(quoted)}`);
  } catch (error) {
    if (!LOST_THE_RACE.includes(stateOf(error) ?? "")) throw error;
    await checkFormat(session, quoted);
  }
}

async function checkFormat(session: Session, quoted: string): Promise<void> {
  const [{ format } = { format: 0 }] = await session.rows<{ format: number }>(
    `SELECT format FROM ${quoted}.lk_bounds`,
  );
  if (format <= FORMAT_VERSION) return;
  const message =
    `The schema ${quoted} has format ${format}, and this lk reads up to ${FORMAT_VERSION}. ` +
    "Upgrade lk.";
  throw new LkError("LK_STORE_TOO_NEW", message);
}
