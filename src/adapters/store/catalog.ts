import type { Sql } from './database.js';

/** These describe the database itself and who uses it, or are derived from the data, so they do not move with it. */
const NOT_DATA = ['migrations', 'workers', 'sign_ins', 'runs', 'run_days', 'unsummarized'];

export interface Table {
  name: string;
  /** Ready for a statement, as is `columns`. */
  path: string;
  /** All that can be written, with commas. */
  columns: string;
  refersTo: string[];
}

/** The tables of whatever schema the database has, each after those that it refers to. */
export async function dataTables(sql: Sql): Promise<Table[]> {
  const { rows } = await sql.query<Table>(
    `SELECT relname::text AS name, format('patchpilot.%I', relname) AS path,
            (SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
             WHERE attrelid = own.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '') AS columns,
            ARRAY(SELECT other.relname::text FROM pg_constraint JOIN pg_class other ON other.oid = confrelid
                  WHERE conrelid = own.oid) AS "refersTo"
     FROM pg_class own
     WHERE relnamespace = to_regnamespace('patchpilot') AND relkind IN ('r', 'p') AND NOT relispartition
       AND relname <> ALL ($1)
     ORDER BY relname`,
    [NOT_DATA],
  );
  const seen = new Set<string>();
  const withReferred = (table: Table): Table[] => {
    if (seen.has(table.name)) return [];
    seen.add(table.name);
    return [...rows.filter(({ name }) => table.refersTo.includes(name)).flatMap(withReferred), table];
  };
  return rows.flatMap(withReferred);
}

export async function countMigrations(sql: Sql): Promise<number> {
  const { rows } = await sql.query(
    `SELECT FROM pg_tables WHERE schemaname = 'patchpilot' AND tablename = 'migrations'`,
  );
  return rows.length === 0 ? 0 : (await sql.query('SELECT FROM patchpilot.migrations')).rows.length;
}
