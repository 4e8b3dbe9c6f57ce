import type { Database } from './database.js';

export async function isDeliveryStored({ sql }: Database, delivery: string): Promise<boolean> {
  return (await sql.query('SELECT FROM patchpilot.jobs WHERE delivery = $1', [delivery])).rows.length > 0;
}
