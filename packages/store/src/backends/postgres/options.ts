import type { ConnectionOptions } from "node:tls";
import { LkError } from "@lk/watch";
import { invalid } from "@lk/watch/internal";

/** The part of a `pg` client that lk uses. */
export interface PostgresClient {
  query(text: string, values?: unknown[]): Promise<unknown>;
  release(destroy?: boolean): void;
  on(event: "error", listener: (error: Error) => void): unknown;
  off(event: "error", listener: (error: Error) => void): unknown;
}

/** The part of a `pg` pool that lk uses. */
export interface PostgresPool<Client extends PostgresClient = PostgresClient> {
  connect(): Promise<Client>;
  // lk calls this one. The first is where the type of the client is inferred from.
  connect(callback: never): void;
}

/** The settings of a "postgres://" store that its URL cannot hold. */
export interface PostgresOptions {
  /** The schema that lk creates and keeps to itself. Default: the URL's `schema`, or "lk". */
  readonly schema?: string;
  /** As `pg` takes it. The URL's `sslmode` and its like take precedence. */
  readonly ssl?: boolean | ConnectionOptions;
  /**
   * A `pg` pool of yours, for commits and reads. lk never ends it. Leases and hints still get
   * connections of their own, made from its settings, so that it cannot starve a renewal.
   */
  readonly pool?: PostgresPool;
  /** How often to ask for the head, or a fifth as often if it was announced. Default 200. */
  readonly pollMs?: number;
}

/** Refuses a URL whose password has spilled into other parts, where errors would show it. */
export function parseUrl(text: string): URL {
  if (URL.canParse(text)) {
    const url = new URL(text);
    const parts = [url.pathname, url.hash, ...url.searchParams.keys()];
    if (!parts.some((part) => part.includes("@"))) return url;
  }
  const message = "The store's URL is malformed. Percent-encode any #, /, ? or @ in its password.";
  throw new LkError("LK_INVALID_URL", message);
}

/** Returns the schema's name, quoted. No other text of a user's is ever put into SQL. */
export function quoteSchema(schema: string): string {
  if (/^[a-z_][a-z\d_]{0,62}$/.test(schema)) return `"${schema}"`;
  throw invalid("schema", 'up to 63 lower-case letters, digits and "_"', schema);
}
