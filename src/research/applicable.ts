import type { Subject } from '../core/research.js';
import { releaseNotes } from './changelog.js';
import { isComparable, isPlainDate, isVersion, parseVersion, versionsIn } from './versions.js';

/** The part of a text that is evidence, or the end of "It was passed over, because ...". */
export type Applicable = { text: string } | { reason: string };

/** What these stand before is not the vendor's version. */
const OTHERS_NAME = /\b(oauth|http|tls|saml|openapi|python|node(\.?js)?|php|ruby|java|go|ios|android)\W?$/;

/** Stripe's addresses spell `2025-03-31.basil` as `/basil/2025-03-31/`. */
const respelled = (path: string) => path.replace(/\/([a-z]+)\/(\d{4}-\d\d-\d\d)(?=\/|$)/, '/$1/$2/$2.$1');

/**
 * What a page says of the version in question. Its title and path outweigh its text, since pages about old versions
 * often point to the newest. A query can only speak against a page: anyone can add one to a link.
 */
export function applicablePart(page: { url: string; title: string; text: string }, subject: Subject): Applicable {
  const { vendor, version } = subject;
  const { title, text } = page;
  const { pathname, searchParams } = new URL(page.url);
  const path = respelled(pathname);
  const unnamed = { reason: `it does not name version ${version}` };
  const wanted = parseVersion(version);
  if (!wanted) {
    const word = new RegExp(String.raw`(?<![\w-])${version.replace(/\W/g, '\\$&')}(?![\w-]|\.\d)`, 'i');
    return word.test(`${title}\n${path}\n${text}`) ? { text } : unnamed;
  }

  /** "Upgrading from 4.0" is not about 4.0. */
  const stance = (place: string) => {
    const named = versionsIn(place, vendor).filter(({ before }) => !/from\W(version\W)?$/.test(before));
    if (named.some((mention) => isVersion(mention.version, wanted))) return { isAbout: true };
    const other = named.find(
      ({ version, before }) =>
        isComparable(version, wanted) &&
        (isPlainDate(version) ? /version\W+$/.test(before) : !OTHERS_NAME.test(before)),
    );
    return other && { isAbout: false, other: other.text };
  };
  const heading = stance(title) ?? stance(/^# .*/m.exec(text)?.[0] ?? '');
  if (heading?.isAbout) return { text };
  const notes = releaseNotes(text, subject);
  if (notes) return { text: notes };
  const inPath = stance(path);
  const asked = [...searchParams].flatMap(([key, value]) => (/version/i.test(key) ? `version ${value}` : []));
  const other = heading?.other ?? inPath?.other ?? stance(asked.join('\n'))?.other;
  if (other) return { reason: `it is about version ${other}, not ${version}` };
  return (stance(text) ?? inPath)?.isAbout ? { text } : unnamed;
}
