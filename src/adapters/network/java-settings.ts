import { createHash } from 'node:crypto';
import type { Mirrors } from './options.js';

/** It protects nothing, but Java's formats need one. */
export const TRUST_STORE_PASSWORD = 'changeit';

const JKS = { magic: 0xfeedfeed, version: 2, trustedCertificate: 2, salt: 'Mighty Aphrodite' };

function integer(value: number, size: number): Buffer {
  const bytes = Buffer.alloc(size);
  bytes.writeUIntBE(value, 0, size);
  return bytes;
}

const sized = (bytes: Buffer, size: number) => Buffer.concat([integer(bytes.length, size), bytes]);

/** Java reads no PEM. JKS is the one format that every version takes as a list of trusted certificates. */
export function trustStore(certificates: readonly string[]): Buffer {
  const noDate = Buffer.alloc(8);
  const entries = certificates.flatMap((pem, index) => [
    integer(JKS.trustedCertificate, 4),
    sized(Buffer.from(`authority-${index}`), 2),
    noDate,
    sized(Buffer.from('X.509'), 2),
    sized(Buffer.from(pem.replace(/-----[A-Z ]+-----/g, ''), 'base64'), 4),
  ]);
  const head = [JKS.magic, JKS.version, certificates.length].map((value) => integer(value, 4));
  const body = Buffer.concat([...head, ...entries]);
  const password = Buffer.from(TRUST_STORE_PASSWORD, 'utf16le').swap16();
  return Buffer.concat([body, createHash('sha1').update(password).update(JKS.salt).update(body).digest()]);
}

function element(name: string, fields: Record<string, string | number>): string {
  const escaped = (value: string | number) => String(value).replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const children = Object.entries(fields).map(([field, value]) => `<${field}>${escaped(value)}</${field}>`);
  return `<${name}>${children.join('')}</${name}>`;
}

/**
 * Maven notes which repository each file came from, and offline it ignores the files of one that it no longer knows.
 * So a mirror takes the id of a repository that it stands for; every project has `central`.
 */
function mirrorId(mirrorOf: string): string {
  const ids = mirrorOf.split(',').map((id) => id.trim());
  const named = ids.find((id) => !/[!*]/.test(id));
  return named === undefined || ids.some((id) => /^(central|\*|external:\*)$/.test(id)) ? 'central' : named;
}

export function mavenSettings(host: string, port: number, mirrors: Mirrors['maven']): string {
  const proxies = ['http', 'https'].map((protocol) => element('proxy', { id: protocol, protocol, host, port }));
  const entries = mirrors.map((mirror) => element('mirror', { id: mirrorId(mirror.mirrorOf), ...mirror }));
  return `<settings>\n<proxies>${proxies.join('')}</proxies>\n<mirrors>${entries.join('')}</mirrors>\n</settings>\n`;
}
