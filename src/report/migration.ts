import { casesOf } from '../core/case-results.js';
import { type CaseResult, describeAdapter } from '../core/cases.js';
import { type Citation, type Source, sourcesOf } from '../core/research.js';
import type { RunState } from '../core/run-state.js';
import type { Candidate } from '../core/task.js';
import { count } from '../core/text.js';
import { blocks, code, prose } from './markdown.js';

const MAX_QUOTATIONS_SHOWN = 10;

export const BUNDLED_NOTICE =
  'This is a bundled example: its evidence and its proposals ship with PatchPilot, and come from no search and no model. Every check really runs.';

export const ORIGINS: Record<Source['origin'], string> = {
  fetched: "fetched from the vendor's site",
  changelog: 'from the installed package',
  vendored: "from this repository's own copy of the package",
  bundled: 'bundled with the example, not fetched',
};

/** The address is its own label, so a page's title cannot disguise where the link leads. */
function linkTo(address: string): string {
  const url = /^https?:\/\//.test(address) ? URL.parse(address) : null;
  const target = url?.href.replace(/[()<>\\`|]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
  return target ? `[${code(address, 200)}](${target})` : code(address, 200);
}

function describeSource(address: string, sources: readonly Source[]): string {
  const origin = sources.find((source) => source.address === address)?.origin;
  return linkTo(address) + (origin ? `, ${ORIGINS[origin]}` : '');
}

/** A revision keeps the quotations of the fix that it revises. */
export function citationsOf({ started: { task } }: RunState, { citations }: Candidate): Citation[] {
  return citations ?? (task.goal === 'revise' ? task.earlierFix?.candidate.citations : undefined) ?? [];
}

export function describeCitations(state: RunState, fix: Candidate, room: number): string | false {
  const citations = citationsOf(state, fix);
  const shown = citations.slice(0, Math.ceil(MAX_QUOTATIONS_SHOWN * room));
  const sources = sourcesOf(state.research);
  const bySource = [...new Set(shown.map(({ source }) => source))].map((address) =>
    blocks(
      `In ${describeSource(address, sources)}:`,
      ...shown.flatMap(({ source, quote }) => (source === address ? `> ${prose(quote, 2000)}` : [])),
    ),
  );
  return (
    shown.length > 0 &&
    blocks(
      '**Evidence.** The harness found each quotation, letter for letter, in its source.',
      ...bySource,
      citations.length > shown.length && `The receipt has ${citations.length - shown.length} more.`,
    )
  );
}

/** "5 of 5 protected cases and 3 of 20 audit cases pass". */
export function tallyOf(results: readonly CaseResult[]): string {
  const parts = (['protected', 'audit'] as const).flatMap((kind) => {
    const all = results.filter((result) => result.kind === kind);
    return all.length > 0 ? `${all.filter(({ passed }) => passed).length} of ${count(all.length, `${kind} case`)}` : [];
  });
  return `${parts.join(' and ')} pass`;
}

/** What the proof of a migration was held to. */
export function describeTerms(state: RunState): string {
  const { upgrade, subject, started } = state;
  const { contract } = started.task.migration ?? {};
  const { after } = casesOf(state);
  return blocks(
    upgrade &&
      subject &&
      `**Upgrade.** ${code(subject.vendor)} goes from ${code(upgrade.from)} to ${code(upgrade.to)}. “Before the fix” is the old code with the new version.`,
    contract && after.length > 0 && `**Cases.** For ${code(describeAdapter(contract.adapter))}, ${tallyOf(after)}.`,
  );
}

/** Lines for the list of what a run has done. */
export function researchSteps({ subject, upgrade, research }: RunState): string[] {
  const sources = sourcesOf(research);
  const problem = research?.kind === 'evidence' && research.searchProblem;
  return [
    upgrade && subject && `⬆️ Upgraded ${code(subject.vendor)} from ${code(upgrade.from)} to ${code(upgrade.to)}`,
    problem && `⚠️ ${prose(problem, 300)}`,
    ...sources.map(({ address }) => `📖 Read ${describeSource(address, sources)}`),
  ].flatMap((line) => line || []);
}
