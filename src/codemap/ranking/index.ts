import type { CodeSymbol, RankedFile } from '../../core/code-map.js';
import type { TreeView } from '../../core/ports/source.js';
import { Pace } from '../../syntax/pace.js';
import { isTestSide } from '../../toolchains/test-side.js';
import { append } from '../layout.js';
import type { CodeMap } from '../map.js';
import { gatherEvidence } from './gather.js';
import { neighbours } from './graph.js';
import { similarCommits } from './history.js';
import { definitions, namedPaths, stackFrames } from './names.js';
import type { IssueText } from './query.js';
import { quotations } from './quotes.js';
import { type Evidence, type Finding, type Findings, type Signal, sum } from './signal.js';
import { textRelevance } from './text.js';
import { pathWords, symbolWords } from './vocabulary.js';

/** A file's points are the weighted sum of what the signals find. One more point makes it e times as likely. */
const SIGNALS: readonly [Signal, weight: number][] = [
  [namedPaths, 2.5],
  [stackFrames, 2],
  [quotations, 0.5],
  [definitions, 2.75],
  [pathWords, 1.25],
  [symbolWords, 1.25],
  [textRelevance, 7.5],
  [similarCommits, 1.5],
];
/** For the neighbours of the files that lead after those signals. */
const NEIGHBOUR_WEIGHT = 2;
/** Tests and examples repeat an issue's words, but are seldom what is wrong. */
const BYSTANDER_POINTS = -4.5;
const EXAMPLE = /(^|\/)(_?examples?|samples?|demos?|docs?|bench(es|marks?)?)\//i;

const LEADERS = 5;
const MAX_FILES = 50;
const MAX_FUNCTIONS = 5;
const MAX_REASONS = 3;

type Weighed = Finding & { weight: number };

/** The files that the issue is most likely about, the likeliest first. None, if nothing connects it to any. */
export async function rankFiles(
  tree: TreeView,
  map: CodeMap,
  issue: IssueText,
  signal: AbortSignal,
): Promise<RankedFile[]> {
  const pace = new Pace(signal);
  return weigh(await gatherEvidence(tree, map, issue, pace), pace);
}

async function weigh(evidence: Evidence, pace: Pace): Promise<RankedFile[]> {
  const found = new Map<string, Weighed[]>();
  const add = (findings: Findings, weight: number) => {
    for (const [path, finding] of findings) append(found, path, { ...finding, weight });
  };
  const totals = () => new Map([...found].map(([path, findings]) => [path, priorOf(path) + pointsOf(findings)]));

  for (const [signal, weight] of SIGNALS) add(await signal(evidence, pace), weight);
  const own = totals();
  const leaders = shares([...own]).slice(0, LEADERS);
  add(neighbours(evidence, new Map(leaders)), NEIGHBOUR_WEIGHT);
  // No file overtakes the first by being its neighbour.
  const best = own.get(leaders[0]?.[0] ?? '') ?? 0;
  const ceilingOf = (path: string) => best - (best - (own.get(path) ?? Math.min(best - 1, 0))) / 10;
  return shares([...totals()].map(([path, points]) => [path, Math.min(points, ceilingOf(path))]))
    .slice(0, MAX_FILES)
    .map(([path, score]) => {
      const findings = found.get(path) ?? [];
      return { path, score, why: reasonsOf(findings), functions: rankFunctions(findings) };
    });
}

const priorOf = (path: string) => (isTestSide(path) || EXAMPLE.test(path) ? BYSTANDER_POINTS : 0);

function rankFunctions(findings: readonly Weighed[]): RankedFile['functions'] {
  const found = new Map<CodeSymbol, Weighed[]>();
  for (const { within = [], weight } of findings) {
    for (const { symbol, ...finding } of within) append(found, symbol, { ...finding, weight });
  }
  return shares([...found].map(([symbol, each]) => [symbol, pointsOf(each)]))
    .slice(0, MAX_FUNCTIONS)
    .map(([symbol, score]) => ({ ...symbol, score, why: reasonsOf(found.get(symbol) ?? []) }));
}

/** By the square root, so that several kinds of evidence beat more of one kind. */
const pointsOf = (findings: readonly Weighed[]) =>
  sum(findings.map(({ strength, weight }) => Math.sqrt(strength) * weight));

/** Turns points into shares of 1, the greatest first. */
function shares<Item>(points: [Item, number][]): [Item, number][] {
  const best = points.sort((a, b) => b[1] - a[1])[0]?.[1] ?? 0;
  const total = sum(points.map(([, each]) => Math.exp(each - best)));
  return points.map(([item, each]) => [item, Number((Math.exp(each - best) / total).toPrecision(3))]);
}

/** The findings that counted most, in the order of the signals: the most tangible first. */
function reasonsOf(findings: readonly Weighed[]): string {
  const strongest = findings.toSorted((a, b) => pointsOf([b]) - pointsOf([a])).slice(0, MAX_REASONS);
  return [...new Set(findings.filter((finding) => strongest.includes(finding)).map(({ why }) => why))].join('; ');
}
