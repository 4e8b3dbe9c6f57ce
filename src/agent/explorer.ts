import { rankFiles } from '../codemap/ranking/index.js';
import { fullName, type RankedFile } from '../core/code-map.js';
import { cutMiddle } from '../core/text.js';
import type { Stop } from './conversation.js';
import { listPaths } from './list-paths.js';
import { paragraphs, prompt, tagged } from './prompts.js';
import { checkReferences, placeOf, type Reference, referenceTo } from './references.js';
import { READING_TOOLS, type Reading } from './tools/tree.js';
import { startTalk, type Talk, type TalkOptions } from './unlogged.js';

const MAX_PLACES = 6;
const MAX_QUESTION_LENGTH = 24_000;

export interface Answer {
  question: string;
  /** Who gave it. Without a model, or if that reaches a limit, the references are the best-ranked places. */
  source: 'model' | 'ranking';
  answer: string;
  /** Each exists. */
  references: Reference[];
  /** What the model cited, and does not exist. */
  missing: string[];
}

export interface Explorer extends Pick<Talk, 'usage'> {
  /** Later questions may build on earlier ones. */
  ask(question: string): Promise<Answer>;
}

const WHY_STOPPED: Partial<Record<Stop['by'], string>> = {
  steps: 'The model gave no answer within PATCHPILOT_MAX_STEPS.',
  tokens: 'PATCHPILOT_MAX_TOKENS is used up.',
  usd: 'PATCHPILOT_MAX_USD is used up.',
};

export function rankingExplorer(reading: Reading, signal: AbortSignal): Explorer {
  const why = 'No model is set (`patchpilot configure` sets one).';
  return {
    ask: async (question) => rankedAnswer(question, why, await rank(question, reading, signal), reading),
    usage: () => ({ calls: 0, inputTokens: 0, outputTokens: 0 }),
  };
}

export function modelExplorer(reading: Reading, options: TalkOptions): Explorer {
  const talk = startTalk(prompt('explorer'), options);
  const say = (text: string) => talk.ask(text, READING_TOOLS, reading);

  async function ask(question: string): Promise<Answer> {
    const ranking = await rank(question, reading, options.signal);
    const first = await say(
      paragraphs(
        talk.usage().calls === 0 && tagged('files', listPaths([...reading.tree.entries.keys()])),
        ranking.length > 0 && tagged('likely_places', ranking.map(describeRanked).join('\n')),
        tagged('question', cutMiddle(question, MAX_QUESTION_LENGTH)),
      ),
    );
    if (typeof first !== 'string')
      return rankedAnswer(question, WHY_STOPPED[first.by] ?? 'The model gave no answer.', ranking, reading);

    let checked = await checkReferences(first, reading);
    if (checked.missing.length > 0) {
      const again = await say(`These places do not exist: ${checked.missing.join(', ')}. Look, and answer again.`);
      if (typeof again === 'string') checked = await checkReferences(again, reading);
    }
    return {
      question,
      source: 'model',
      answer: checked.text,
      references: checked.references,
      missing: checked.missing,
    };
  }
  return { ask, usage: talk.usage };
}

async function rank(question: string, { tree, map }: Reading, signal: AbortSignal): Promise<RankedFile[]> {
  return (await rankFiles(tree, map, { title: question, body: '' }, signal)).slice(0, MAX_PLACES);
}

const likeliestIn = ({ path, functions: [symbol] }: RankedFile) => ({
  path,
  line: symbol?.line ?? 1,
  endLine: symbol?.endLine ?? 1,
});

const describeRanked = (file: RankedFile) =>
  `${placeOf(likeliestIn(file))} ${file.functions.slice(0, 1).map(fullName).join('')}`.trim();

async function rankedAnswer(question: string, why: string, ranking: RankedFile[], reading: Reading): Promise<Answer> {
  const places = ranking.map(likeliestIn).map(({ path, line, endLine }) => referenceTo(path, line, endLine, reading));
  const references = (await Promise.all(places)).filter((reference) => reference !== null);
  const finding =
    references.length > 0
      ? "These places match the question's words best:"
      : 'Nothing in the code matches the words of the question.';
  return { question, source: 'ranking', answer: `${why} ${finding}`, references, missing: [] };
}
