import type { Subject } from '../core/research.js';
import { applicablePart } from './applicable.js';
import { releaseNotes, releasesNaming } from './changelog.js';
import type { PackageDocument } from './installed.js';

/** A guide to upgrading is read like a page, with its file's name for a title. */
function guideText({ path, text }: PackageDocument, subject: Subject): string | null {
  const title = /[^/]*(upgrad|migrat|breaking)[^/]*$/i.exec(path)?.[0];
  const part = title ? applicablePart({ url: 'file:///', title, text }, subject) : null;
  return part && 'text' in part ? part.text : null;
}

/** What a file of an installed package says of the version in question, if anything. */
export function packageNotes(document: PackageDocument, subject: Subject): string | null {
  return guideText(document, subject) ?? releaseNotes(document.text, subject) ?? releasesNaming(document.text, subject);
}
