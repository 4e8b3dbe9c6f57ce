import { renderDiff } from '../core/diff.js';
import { hasCode } from '../core/errors.js';
import type { Patch } from '../core/patch.js';
import type { BaseTree } from '../core/ports/source.js';
import type { Candidate, Lead, Task } from '../core/task.js';
import { splitSides } from '../verify/sides.js';
import { verdictOnBadDiff } from '../verify/verdicts.js';
import { applyQuotedDiff } from './apply-loosely.js';
import { findQuotedDiffs, type QuotedDiff } from './quoted-diffs.js';

/** The candidates that need no model: quoted diffs that no run has settled, then what an earlier run left. */
export async function findLeads(task: Task, tree: BaseTree, hasModel: boolean): Promise<Lead[]> {
  if (task.keepsEarlierFix) return earlierFixAsLead(task, tree, false);
  const isSettled = ({ text }: QuotedDiff) =>
    task.earlierFix?.candidate.quoted === text ||
    task.earlierHypotheses.some(({ quoted, tree: triedOn }) => quoted === text && triedOn === task.base.tree);
  const leads: Lead[] = [];
  for (const quote of findQuotedDiffs(task).filter((found) => !isSettled(found)))
    leads.push(await leadFrom(quote, tree));
  const wantsOnlyTest = task.goal === 'reproduce';
  const earlierFix = await earlierFixAsLead(task, tree, hasModel && !wantsOnlyTest);
  const all = [...leads, ...(earlierFix.length > 0 ? earlierFix : await earlierTestAsLead(task, tree))];
  return wantsOnlyTest ? all.flatMap(testOf) : all;
}

function testOf(lead: Lead): Lead[] {
  const { test } = splitSides(lead.patch);
  return test.length > 0 && !lead.refusal ? [{ ...lead, patch: test, brought: 'test' }] : [];
}

async function leadFrom({ text, summary }: QuotedDiff, tree: BaseTree): Promise<Lead> {
  const lead = { source: 'issue', summary, change: null, quoted: text } as const;
  try {
    const patch = await applyQuotedDiff(text, tree);
    return { ...lead, patch, brought: broughtBy(patch), refusal: null };
  } catch (error) {
    if (!hasCode(error, 'patch_invalid')) throw error;
    return { ...lead, patch: [], brought: 'both', refusal: verdictOnBadDiff(error) };
  }
}

function broughtBy(patch: Patch): Lead['brought'] {
  const { test, source } = splitSides(patch);
  if (test.length === 0) return 'fix';
  return source.length === 0 ? 'test' : 'both';
}

/** Proving the old fix again is free. It is the wrong answer only when a model can do what the retry asks for. */
async function earlierFixAsLead({ earlierFix, hint, base }: Task, tree: BaseTree, hasModel: boolean): Promise<Lead[]> {
  if (!earlierFix) return [];
  const wantsAnother = earlierFix.wasPublished && (hint !== null || earlierFix.tree === base.tree);
  if (hasModel && wantsAnother) return [];

  const { candidate } = earlierFix;
  return [await carriedOver({ ...candidate, brought: 'both' }, tree)];
}

/** A maintainer who asks for a test again wants another. */
async function earlierTestAsLead({ earlierTest: patch, goal }: Task, tree: BaseTree): Promise<Lead[]> {
  if (!patch || goal === 'reproduce') return [];
  const summary = 'The test that an earlier run wrote.';
  const lead = await carriedOver({ summary, change: null, quoted: null, patch, brought: 'test' }, tree);
  return lead.refusal ? [] : [lead];
}

/** The base may have moved since. */
async function carriedOver(candidate: Omit<Candidate, 'source'>, tree: BaseTree): Promise<Lead> {
  const lead = { ...candidate, source: 'earlier_run' } as const;
  try {
    return { ...lead, patch: await tree.applyDiff(renderDiff(candidate.patch)), refusal: null };
  } catch (error) {
    if (!hasCode(error, 'patch_invalid')) throw error;
    return { ...lead, refusal: verdictOnBadDiff(error) };
  }
}

/** Someone's patch, to be proved as it is. */
export async function givenLead(summary: string, read: () => Promise<Patch>): Promise<Lead> {
  const lead = { source: 'given', summary, change: null, quoted: null, brought: 'both' } as const;
  try {
    return { ...lead, patch: await read(), refusal: null };
  } catch (error) {
    if (!hasCode(error, 'patch_invalid')) throw error;
    return { ...lead, patch: [], refusal: verdictOnBadDiff(error) };
  }
}
