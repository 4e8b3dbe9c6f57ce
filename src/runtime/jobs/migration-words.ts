import { PatchPilotError } from '../../core/errors.js';
import type { Docs } from '../../core/ports/docs.js';
import type { Issue } from '../../core/task.js';
import { oneLine } from '../../core/text.js';
import { officialSites } from '../../research/sites.js';
import type { AskedMigration } from '../migration/migration-request.js';

const OPTIONS = ['vendor', 'to', 'url', 'adapter', 'adapter-command', 'cases', 'test-command'];
const OPTION = /(?<!\S)--([a-z-]+)(?:(?:=|[ \t]+)(?:"([^"\n]*)"|'([^'\n]*)'|`([^`\n]*)`|“([^”\n]*)”|(?!--)(\S+)))?/gi;

const NAME = String.raw`\`?(@?[a-z][\w./-]{0,199})\`?`;
const VERSION = String.raw`\`?v?(\d(?:[\w.+-]{0,62}\w)?)\`?`;
/** `express 5`, `express@5.0.0`, `express to v5`, `express from 4.19.2 to 5.0.0`. */
const SUBJECT = String.raw`(?:to )?${NAME}(?:@|==| +(?:from \S+ +)?(?:to +)?(?:version +)?)${VERSION}`;
const LEADING_SUBJECT = new RegExp(`^${SUBJECT}`, 'i');
const SUBJECT_IN_TITLE = new RegExp(String.raw`\b(?:bump|upgrad|updat|migrat)[a-z]* +${SUBJECT}`, 'i');
const API_VERSION = /\b20\d\d-\d\d(?:-\d\d(?:\.[a-z]+)?)?\b(?![\d:-]|T\d)/g;

const HOW =
  'Comment, for example, `/patchpilot migrate stripe 2025-03-31.basil` or `/patchpilot migrate express 5.0.0`.';

/** Reads what follows `/patchpilot migrate`. What it leaves out is taken from the issue, if that is unambiguous. */
export function parseMigrationWords(
  words: string,
  issue: Pick<Issue, 'title' | 'body'>,
  sites: Docs['sites'],
): AskedMigration & { testCommand?: string } {
  const options = new Map<string, string[]>();
  for (const [, typed = '', ...forms] of words.matchAll(OPTION)) {
    const [name, value] = [typed.toLowerCase(), forms.find(Boolean)];
    if (!OPTIONS.includes(name)) {
      const remedy = `It takes ${OPTIONS.map((known) => `\`--${known}\``).join(', ')}.`;
      throw new PatchPilotError('usage', `\`/patchpilot migrate\` has no option \`--${oneLine(name, 60)}\`.`, remedy);
    }
    if (!value) throw new PatchPilotError('usage', `\`--${name}\` has no value.`, HOW);
    options.set(name, [...(options.get(name) ?? []), value]);
  }
  const option = (name: string) => options.get(name)?.at(-1);
  const rest = words.replace(OPTION, '').trim();
  const [, name, version] = LEADING_SUBJECT.exec(rest) ?? SUBJECT_IN_TITLE.exec(issue.title) ?? [];
  const texts = [rest, issue.title, issue.body];
  const isNamed = LEADING_SUBJECT.test(rest);
  const known = soleOne(texts, (text) =>
    text
      .toLowerCase()
      .match(/[a-z][\w-]*/g)
      ?.filter((word) => officialSites(word, sites).length > 0),
  );
  const dated = soleOne(texts, (text) => text.match(API_VERSION) ?? []);
  // In a title such as "Update the webhook to 2025-03-31.basil", the word before the version is not the vendor.
  const vendor = option('vendor') ?? (isNamed || (name && version !== dated) ? name : known);
  const to = option('to') ?? version ?? dated;
  if (!vendor || !to)
    throw new PatchPilotError(
      'usage',
      `It is not clear which ${vendor ? 'version' : 'vendor or package'} to migrate to.`,
      HOW,
    );

  const cases = option('cases');
  return {
    vendor,
    to,
    urls: options.get('url'),
    adapter: option('adapter'),
    adapterCommand: option('adapter-command'),
    cases: cases === undefined ? undefined : { path: cases },
    testCommand: option('test-command'),
  };
}

/** What the first text that has any finds has, if that is one thing. */
function soleOne(texts: readonly string[], find: (text: string) => string[] | undefined): string | undefined {
  const [first, second] = texts.map((text) => new Set(find(text))).find(({ size }) => size > 0) ?? [];
  return second === undefined ? first : undefined;
}
