import { imageDimensionsFromData } from 'image-dimensions';
import { type Image, imageSchema } from '../../core/task.js';
import { withDeadline } from './deadline.js';
import { persist } from './retries.js';
import type { Site } from './site.js';

// One set of limits for all providers, so each is the strictest of them.
/** Four megabytes in base64. */
const MAX_BYTES = 3_000_000;
const MAX_SIDE_PIXELS = 8000;
const MAX_PIXELS = 33_000_000;
const MAX_REDIRECTS = 3;
const TIMEOUT_MS = 20_000;

/** `why` completes "Screenshot 2 …". It never holds the link, whose signature is a secret. */
export type Download = { kind: 'image'; image: Image } | { kind: 'missing'; why: string };

export const missing = (why: string): Download => ({ kind: 'missing', why });

/** Sends no token, and asks no host but GitHub's. Throws only the signal's reason. */
export async function downloadImage(link: string, site: Site, signal: AbortSignal): Promise<Download> {
  try {
    return await withDeadline(signal, TIMEOUT_MS, (inTime) =>
      persist(() => follow(new URL(link), site, inTime), inTime),
    );
  } catch {
    signal.throwIfAborted();
    return missing('could not be downloaded');
  }
}

async function follow(url: URL, site: Site, signal: AbortSignal, redirects = 0): Promise<Download> {
  if (!site.servesUploads(url)) return missing("leads away from GitHub's uploads");
  const { ok, status, headers, body } = await fetch(url, { redirect: 'manual', signal });
  if (ok && body) return readImage(body);
  await body?.cancel();
  const location = headers.get('location');
  if (location && redirects < MAX_REDIRECTS) return follow(new URL(location, url), site, signal, redirects + 1);
  throw Object.assign(new Error(`The download was answered with ${status}.`), { status });
}

async function readImage(body: AsyncIterable<Uint8Array>): Promise<Download> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > MAX_BYTES) return missing(`is larger than ${MAX_BYTES / 1e6} MB`);
    chunks.push(chunk);
  }
  return judge(Buffer.concat(chunks));
}

function judge(bytes: Buffer): Download {
  const { type, width = 0, height = 0 } = imageDimensionsFromData(bytes) ?? {};
  const mediaType = imageSchema.shape.mediaType.safeParse(`image/${type}`).data;
  if (!mediaType || width * height === 0) return missing('is not a PNG, JPEG, GIF or WebP image');
  if (Math.max(width, height) > MAX_SIDE_PIXELS || width * height > MAX_PIXELS) {
    return missing(`has too many pixels (${width} by ${height})`);
  }
  // This is the block that makes a GIF loop. Providers refuse such a one, or see only its first frame.
  if (type === 'gif' && bytes.includes('NETSCAPE2.0')) return missing('is an animation');
  return { kind: 'image', image: { mediaType, base64: bytes.toString('base64') } };
}
