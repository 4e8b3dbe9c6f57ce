import { type Contract, describeAdapter } from '../core/cases.js';
import { breakageOf } from '../core/findings.js';
import { describeSubject } from '../core/migration.js';
import { type Citation, sourcesOf } from '../core/research.js';
import type { RunState } from '../core/run-state.js';
import { count, cutMiddle } from '../core/text.js';
import { checkCitations } from '../research/citations.js';
import { presentSources } from '../research/present.js';
import { sections, tagged } from './prompts.js';

const MAX_CASE_LENGTH = 2000;
const MAX_CASES_LENGTH = 12_000;

export const HOW_TO_CITE_IN_WORDS =
  'Before the diff, quote the passages of the sources that it rests on, letter for letter, each on one line that begins with `> `.';

/** What a model is told of a migration. Nothing of the audit belongs here. */
export function describeMigration(state: RunState): string[] {
  const { subject, upgrade, research, started } = state;
  if (!subject) return [];
  const contract = started.task.migration?.contract;
  return sections(
    `The code must work with ${describeSubject(subject)}.`,
    upgrade && `The manifests have been moved from ${upgrade.from} to ${upgrade.to}, and that is installed.`,
    contract && describeContract(contract),
    presentSources(sourcesOf(research), breakageOf(state)),
  );
}

function describeContract({ adapter, cases }: Contract): string {
  const lines = cases.map(({ name, input, expected, error }) => {
    const outcome =
      expected === null ? `fails${error ? ` with “${error}”` : ''}` : `gives ${cutMiddle(expected, MAX_CASE_LENGTH)}`;
    return `${name}: ${cutMiddle(input, MAX_CASE_LENGTH)} ${outcome}`;
  });
  const how = 'command' in adapter ? 'gets each input as JSON on standard input' : 'is called with each input';
  const lead = `\`${describeAdapter(adapter)}\` ${how} of these ${count(cases.length, 'protected case')}:`;
  return `${lead}\n${tagged('cases', cutMiddle(lines.join('\n'), MAX_CASES_LENGTH))}`;
}

/** A model without tools names no source, so each quotation is put down to the first that has it. */
export function citationsInWords(text: string, { research }: RunState): Citation[] {
  const sources = sourcesOf(research);
  const prose = text.split(/^(?:```|diff --git |--- )/m)[0] ?? '';
  return [...prose.matchAll(/^> ?(\S.*)$/gm)].flatMap(([, quote = '']) => {
    const choices = sources.map(({ address }) => ({ source: address, quote }));
    return choices.find((citation) => checkCitations([citation], sources).length === 0) ?? choices.slice(0, 1);
  });
}
