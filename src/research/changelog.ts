import type { Subject } from '../core/research.js';
import {
  compareNumbers,
  isComparable,
  isPlainDate,
  isVersion,
  parseVersion,
  VERSION,
  VERSION_END,
  type Version,
  versionsIn,
} from './versions.js';

const MAX_HEADING_LENGTH = 400;
const UNDERLINE = /^\s{0,3}([-=~^*+#"'`_])\1{2,}\s*$/;
const DATE = String.raw`(?:\d{4}[-/.]\d\d[-/.]\d\d|[a-z]{3,9}\.? \d\d?(?:st|nd|rd|th)?,? \d{4}|\d\d? [a-z]{3,9},? \d{4})`;
const WORDS = "(?:versions?|releases?|released|changes|changelog|notes|what's new|new|in|for|api)";

interface Heading {
  line: number;
  version: Version;
  /** Marked up as a heading, and not merely a line that starts with a version. */
  isMarked: boolean;
}

/** The version must come first, or "Drop Python 3.8" would start a release. */
function headingPattern(vendor: string, { isDated }: Version): RegExp {
  const names = [vendor, ...vendor.split('/').slice(-1)].map((name) => name.replace(/\W|_/g, '.'));
  const lead = [WORDS, ...names, ...(isDated ? [] : [DATE])].join('|');
  return new RegExp(String.raw`^\W*(?:(?:${lead})\W+){0,4}(v?)(${VERSION})${VERSION_END}(.*)`, 'i');
}

function headingsOf(lines: readonly string[], vendor: string, wanted: Version): Heading[] {
  const pattern = headingPattern(vendor, wanted);
  const endsHeading = new RegExp(
    String.raw`^[\]*_:]*(?:\s*$|\s*[(\[]|\s+[-–—/]\s|[\s,:]+(?:released )?${DATE}|:)`,
    'i',
  );
  let isFenced = false;
  return lines.flatMap((text, line) => {
    if (/^\s*```[^`]*$/.test(text)) isFenced = !isFenced;
    if (isFenced || text.length > MAX_HEADING_LENGTH) return [];
    const [, v, found = '', rest = ''] = pattern.exec(text.replace(/<[^<>]*>/g, '')) ?? [];
    const version = parseVersion(found);
    if (!version || !isComparable(version, wanted) || (version.numbers.length === 1 && !v)) return [];
    const isMarked = /^(#{1,6}|={1,6})\s|^<h\d|^\s*:version:/.test(text) || UNDERLINE.test(lines[line + 1] ?? '');
    return isMarked || (!/^\s{2}/.test(text) && endsHeading.test(rest)) ? [{ line, version, isMarked }] : [];
  });
}

/** With no old version to go by, the upgrade is taken to cross the last boundary at which things may break. */
function isCrossed(version: Version, from: Version | null, to: Version): boolean {
  if (isVersion(version, to)) return true;
  if (compareNumbers(version, to) > 0) return false;
  if (from && compareNumbers(from, to) < 0) return compareNumbers(version, from) > 0;
  const series = to.numbers.slice(0, to.numbers[0] === 0 ? 2 : 1);
  return !to.isDated && series.every((number, place) => version.numbers[place] === number);
}

/**
 * What a changelog says of the releases after the old version, up to the new one. `null` if no heading names the new
 * one.
 */
export function releaseNotes(changelog: string, { vendor, version, fromVersion }: Subject): string | null {
  const to = parseVersion(version);
  if (!to) return null;
  const from = parseVersion(fromVersion ?? '');
  const lines = changelog.split('\n');
  const all = headingsOf(lines, vendor, to);
  const headings = [all.filter(({ isMarked }) => isMarked), all].find((some) =>
    some.some((heading) => isVersion(heading.version, to)),
  );
  if (!headings) return null;
  const notes = headings
    .flatMap(({ line, version }, index) =>
      isCrossed(version, from, to) ? lines.slice(line, headings[index + 1]?.line) : [],
    )
    .join('\n')
    .trim();
  // One line may be only an entry in a list of versions.
  return notes.includes('\n') || /\p{L}+ \p{L}+ \p{L}+/u.test(notes) ? notes : null;
}

/** A vendor's library has numbers of its own, and names the API's dated version in the releases that move to it. */
export function releasesNaming(changelog: string, { vendor, version }: Subject): string | null {
  const to = parseVersion(version);
  if (!to?.isDated || isPlainDate(to)) return null;
  const lines = changelog.split('\n');
  const naming = headingsOf(lines, vendor, { ...to, isDated: false })
    .map(({ line }, index, all) => lines.slice(line, all[index + 1]?.line).join('\n'))
    .filter((section) => versionsIn(section, vendor).some((mention) => isVersion(mention.version, to)));
  return naming.join('\n').trim() || null;
}
