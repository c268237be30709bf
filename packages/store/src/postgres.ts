export { type FencedSqlOptions, fencedSql } from "./backends/postgres/fenced-sql.js";
export type { PostgresClient, PostgresPool } from "./backends/postgres/options.js";
