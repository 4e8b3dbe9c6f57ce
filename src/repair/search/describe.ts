import { posix } from 'node:path';
import { diffLines } from 'diff';
import { count, oneLine } from '../../core/text.js';
import { ancestorsOf } from '../../syntax/node.js';
import { applyEdit } from '../../syntax/parse.js';
import { functionName, isFunction } from '../../syntax/shapes.js';
import type { Edit } from './edits.js';

const quote = (code: string) => `\`${oneLine(code.replaceAll('`', "'"), 120)}\``;

function partsOfChange(edit: Edit) {
  const { source, node } = edit;
  const changes = diffLines(source.text, applyEdit(source.text, edit));
  const side = (which: 'added' | 'removed') =>
    changes.flatMap((change) => (change[which] ? change.value : [])).join('');
  const [first] = changes;
  const line = 1 + (first && !first.added && !first.removed ? first.count : 0);
  const owner = [node, ...ancestorsOf(node)].filter(isFunction).map(functionName).find(Boolean);
  return { before: side('removed').trim(), after: side('added').trim(), place: quote(`${source.path}:${line}`), owner };
}

/** Only what the tests have shown: the search knows that an edit works, and not why. */
export function describeEdit(edit: Edit, tried: number): { summary: string; change: string } {
  const { before, after, place, owner } = partsOfChange(edit);
  const where = owner ? `${quote(owner)} (${place})` : place;
  const summary = !before
    ? `${where} lacks ${quote(after)}: with it, the failure goes away.`
    : before === after
      ? `${where} has ${quote(before)} in the wrong place: once it is moved, the failure goes away.`
      : `${where} has ${quote(before)}, and the failure goes away ${after ? `with ${quote(after)} instead` : 'without it'}.`;
  const origin = `A search found this edit, and no model wrote it: ${count(tried, 'small edit was', 'small edits were')} tried against the tests.`;
  return { summary, change: `${subjectOf(edit)} in ${owner ?? posix.basename(edit.source.path)}\n${origin}` };
}

function subjectOf({ source, start, end, to, subject }: Edit): string {
  const from = source.text.slice(start, end);
  const isToken = (text: string) => /^([\w.]{1,18}|[^\w\s]{1,3})$/.test(text);
  return isToken(from) && isToken(to) ? `Use ${to} instead of ${from}` : subject;
}

/** In a few words, beside the edit that was preferred. */
export function describeRival(edit: Edit): string {
  const { before, after, place } = partsOfChange(edit);
  return after ? `${quote(after)} at ${place}` : `removing ${quote(before)} at ${place}`;
}
