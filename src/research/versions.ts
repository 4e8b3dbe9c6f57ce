/** `1.2`, `v5.0.0-rc.1`, `2.0b1`, `2025-01` or `2025-03-31.basil`, as the source of a pattern. */
export const VERSION = String.raw`(?:\d{4}-\d\d(?:-\d\d)?(?:\.[a-z]+)?|\d+(?:\.(?:\d+|x))*(?:[-.]?(?:alpha|beta|rc|pre|preview|next|canary|dev|post|final|a|b|m)(?:\d+|(?:[-.]\d+)*)|(?<=\.\d+\.\d+)-\d\d?)?)`;
/** Whatever would make a version the start of a longer one. */
export const VERSION_END = String.raw`(?![a-z\d]|\.\d|-\d)`;

const MENTION = new RegExp(String.raw`(?<![a-z\d.]|\d-)(v?)(${VERSION})${VERSION_END}`, 'gi');
const WHOLE = new RegExp(`^v?(${VERSION})$`, 'i');

export interface Version {
  isDated: boolean;
  numbers: number[];
  /** The name of a dated version, or what marks a pre-release. */
  label: string;
}

export function parseVersion(text: string): Version | null {
  const plain = WHOLE.exec(text)?.[1]?.toLowerCase();
  if (!plain) return null;
  const [, digits = '', label = ''] = /^(\d{4}(?:-\d\d)+|\d+(?:\.\d+)*)(?:\.x)*[-.]?(.*)$/.exec(plain) ?? [];
  return {
    isDated: digits.includes('-'),
    numbers: digits.split(/[.-]/).map(Number),
    label: label === 'final' ? '' : label.replace(/[-.]/g, ''),
  };
}

/** Leaves labels aside, so that a pre-release counts with its release. */
export function compareNumbers(a: Version, b: Version): number {
  const places = Array.from({ length: Math.max(a.numbers.length, b.numbers.length) }, (_, place) => place);
  return places.map((place) => (a.numbers[place] ?? 0) - (b.numbers[place] ?? 0)).find(Boolean) ?? 0;
}

/** `2.1` is `2.1.0`, but neither `2.1.1` nor `2.10`. A bare major version stands for all its releases. */
export function isVersion(found: Version, wanted: Version): boolean {
  if (found.isDated !== wanted.isDated) return false;
  if (wanted.isDated) return compareNumbers(found, wanted) === 0 && ['', found.label].includes(wanted.label);
  if (found.label !== wanted.label) return false;
  return wanted.numbers.length === 1 ? found.numbers[0] === wanted.numbers[0] : compareNumbers(found, wanted) === 0;
}

/** It may be only the day on which something was posted. */
export const isPlainDate = ({ isDated, numbers, label }: Version) => isDated && numbers.length === 3 && label === '';

/** Whether the two are of one scheme. */
export function isComparable(found: Version, wanted: Version): boolean {
  if (!wanted.isDated) return !found.isDated;
  return found.isDated && found.numbers.length === wanted.numbers.length;
}

/** A bare number counts only after `v`, "version", "release" or the vendor's name. */
export function versionsIn(text: string, vendor: string): { text: string; version: Version; before: string }[] {
  const name = vendor.toLowerCase();
  return [...text.matchAll(MENTION)].flatMap(({ 1: v, 2: found = '', index }) => {
    const before = text.slice(Math.max(0, index - name.length - 20), index).toLowerCase();
    const version = parseVersion(found);
    const isMarked =
      v || /[.-]/.test(found) || ['version', 'release', name].some((word) => before.slice(0, -1).endsWith(word));
    return version && isMarked ? [{ text: found, version, before }] : [];
  });
}
