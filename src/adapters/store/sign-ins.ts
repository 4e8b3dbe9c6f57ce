import type { Database } from './database.js';

export async function addSignIn({ sql }: Database, digest: string, seconds: number): Promise<void> {
  await sql.query('DELETE FROM patchpilot.sign_ins WHERE expires_at < now()');
  await sql.query('INSERT INTO patchpilot.sign_ins VALUES ($1, now() + make_interval(secs => $2))', [digest, seconds]);
}

export async function hasSignIn({ sql }: Database, digest: string): Promise<boolean> {
  const { rows } = await sql.query('SELECT FROM patchpilot.sign_ins WHERE digest = $1 AND expires_at > now()', [
    digest,
  ]);
  return rows.length > 0;
}

export async function deleteSignIn({ sql }: Database, digest: string): Promise<void> {
  await sql.query('DELETE FROM patchpilot.sign_ins WHERE digest = $1', [digest]);
}
