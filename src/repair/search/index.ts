import type { SearchResult } from '../../core/search.js';
import { languageOf } from '../../syntax/languages.js';
import { type Family, familyOf } from '../../syntax/operators.js';
import { Pace } from '../../syntax/pace.js';
import { withBaseCommands } from '../../toolchains/index.js';
import { joinSides } from '../../verify/sides.js';
import type { Suite } from '../../verify/suite.js';
import { describeEdit, describeRival } from './describe.js';
import { changeBy, editsOf } from './edits.js';
import { surveyC } from './screens/c.js';
import { commandScreen } from './screens/command.js';
import { surveyNode } from './screens/node.js';
import { surveyPython } from './screens/python.js';
import { Rig } from './screens/rig.js';
import type { Survey } from './screens/screen.js';
import { type Sifted, sift } from './sift.js';
import { type Clues, readSources, suspectFiles, suspicionFrom } from './suspects.js';
import { type Failure, targetsOf } from './targets.js';

const SURVEYS: Record<Family, Survey> = { c: surveyC, javascript: surveyNode, python: surveyPython };
const MAX_FILES = 30;
const MAX_FINDS = 5;

export interface SearchRequest {
  suite: Suite;
  failure: Failure;
  /** What people wrote about the bug. */
  report: string;
  /** Files, likeliest first. */
  ranked: readonly string[];
  budgetMs: number;
  signal: AbortSignal;
}

/** Looks for one small edit that makes the failing tests pass and breaks no related one. It proves nothing. */
export async function searchForFix(request: SearchRequest): Promise<SearchResult> {
  const { suite, failure, report, ranked, budgetMs, signal } = request;
  const deadline = Date.now() + budgetMs;
  const tests = failure.test.map(({ after }) => after?.bytes.toString());
  const clues = { ranked, output: failure.output, words: [report, ...failure.failing, ...tests].join('\n') };
  const suspects = suspectFiles(suite.bench, clues);
  const targets = await targetsOf(suite, failure, suspects);
  const family = [...(targets.failingFiles ?? []), ...suspects].map(familyOfFile).find(Boolean);
  const paths = suspects.filter((path) => familyOfFile(path) === family);
  if (!family || paths.length === 0) return { tried: 0, isCutShort: false, finds: [] };

  const { survivors, tried } = await suite.bench.installation.lend(withBaseCommands(failure.test), (sandbox) =>
    searchIn(new Rig(sandbox, suite, targets, deadline), SURVEYS[family], paths, clues, new Pace(signal)),
  );
  const isCutShort = Date.now() >= deadline;
  const finds = survivors.slice(0, MAX_FINDS).map((edit) => ({
    ...describeEdit(edit, tried),
    source: 'search' as const,
    patch: joinSides({ test: failure.test, source: [changeBy(edit)] }),
    brought: 'both' as const,
    quoted: null,
    search: { tried, isCutShort, rivals: survivors.filter((other) => other !== edit).map(describeRival) },
  }));
  return { tried, isCutShort, finds };
}

function familyOfFile(path: string): Family | undefined {
  const language = languageOf(path);
  return language && familyOf(language);
}

async function searchIn(rig: Rig, survey: Survey, paths: readonly string[], clues: Clues, pace: Pace): Promise<Sifted> {
  const { bench } = rig.suite;
  const likeliest = await readSources(paths.slice(0, MAX_FILES), bench);
  const { traces, screen } = await survey(rig, likeliest);
  const isReached = (path: string) => traces.some(({ hasFailed, lines }) => hasFailed && lines.has(path));
  const others = await readSources(paths.slice(MAX_FILES).filter(isReached).slice(0, MAX_FILES), bench);
  const sources = [...likeliest, ...others];
  // Half of what is left stays for trying them.
  const reserveMs = rig.msLeft / 2;
  const edits = await editsOf(sources, suspicionFrom(traces, sources, clues), pace, () => rig.msLeft > reserveMs);
  return sift(edits, [...(screen ? [screen] : []), commandScreen(rig)], () => rig.msLeft > 0);
}
