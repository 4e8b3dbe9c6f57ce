import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { link, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, PatchPilotError } from '../../core/errors.js';
import { decodeText } from '../../core/text.js';
import type { Settings } from '../settings/settings.js';

type Place = Pick<Settings, 'env' | 'home'>;

export const webTokenFile = (home: string) => join(home, 'web-token');

/** The operator's token, or else the one that a server has made; `null` if there is neither. */
export async function readWebToken({ env, home }: Place): Promise<string | null> {
  if (env.PATCHPILOT_WEB_TOKEN) return env.PATCHPILOT_WEB_TOKEN;
  const bytes = await readFile(webTokenFile(home)).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return null;
    throw unusable(home, error);
  });
  const token = bytes && decodeText(bytes).trim();
  if (token === '') throw unusable(home, 'it is empty');
  return token;
}

/** The same, but makes a token if there is none. */
export async function ensureWebToken(place: Place): Promise<string> {
  const known = await readWebToken(place);
  if (known) return known;
  const token = randomBytes(32).toString('hex');
  const file = webTokenFile(place.home);
  const draft = `${file}.${randomBytes(6).toString('hex')}`;
  try {
    await mkdir(place.home, { recursive: true, mode: 0o700 });
    await writeFile(draft, `${token}\n`, { mode: 0o600 });
    // A link appears whole, and never replaces the token of a server that started at the same moment.
    await link(draft, file);
    return token;
  } catch (error) {
    const theirs = await readWebToken(place);
    if (theirs) return theirs;
    throw unusable(place.home, error);
  } finally {
    await rm(draft, { force: true });
  }
}

/** Compares digests, so that the time taken tells neither the token's length nor how much of it was right. */
export function isWebToken(given: string, token: string): boolean {
  const digest = (text: string) => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(given), digest(token));
}

const unusable = (home: string, cause: unknown) =>
  new PatchPilotError(
    'config_invalid',
    `The token file ${webTokenFile(home)} cannot be used: ${messageOf(cause)}.`,
    'Set PATCHPILOT_WEB_TOKEN, or remove the file and let this user write to its folder.',
    { cause },
  );
