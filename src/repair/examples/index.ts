import { type CodeMap, mapCode } from '../../codemap/map.js';
import { hashPatch, type Patch } from '../../core/patch.js';
import type { BaseTree } from '../../core/ports/source.js';
import { type Issue, textsOf } from '../../core/task.js';
import { testsIn } from '../../core/test-run.js';
import { languageOf } from '../../syntax/languages.js';
import type { Baseline } from '../../verify/baseline.js';
import { assemble } from './assemble.js';
import type { Dialect } from './code.js';
import { type Example, type Observation, squeeze } from './example.js';
import { Names } from './names.js';
import { observe } from './read/index.js';
import { Repository } from './repository.js';
import { type Setting, writeTests } from './write/index.js';

const DIALECTS: readonly Dialect[] = ['python', 'javascript'];
const MAX_EXAMPLES = 20;
const MAX_CANDIDATES = 4;
/** Where an issue talks like this, the error that it shows may be right, or only badly worded. */
const WANTS_AN_ERROR =
  /\b(error|exception) messages?\b|\b(misleading|confusing|unhelpful|cryptic|clearer)\b|\b(should|expect\w*|better to|instead)\b(?:(?!\bnot?\b|n't|without)[^.\n]){0,40}(rais|throw|error|exception)|(error|exception)`? (would|should)\b/i;

export interface ExampleRequest {
  issue: Issue;
  hint: string | null;
  tree: BaseTree;
  baseline: Baseline | null;
  /** The tree's map, if the caller has it at hand. */
  map?: CodeMap;
  /** Leaves out the examples that show only a crash, of which a test can ask no more than that it stop. */
  statedOnly?: boolean;
}

/** Test sides made of the issue's own examples, likeliest first. None has been run. */
export async function testsFromIssue({
  issue,
  hint,
  tree,
  baseline,
  map,
  statedOnly,
}: ExampleRequest): Promise<Patch[]> {
  const texts = textsOf(issue, hint);
  if (!texts.some((text) => /[\w$]\(|\|/.test(text))) return [];
  for (const dialect of dialectsOf(tree, baseline)) {
    map ??= await mapCode(tree, new AbortController().signal);
    const repository = await Repository.open(tree, map, dialect);
    const examples = (await examplesIn(texts, repository)).filter(
      ({ standing }) => !statedOnly || standing !== 'guess',
    );
    const candidates = await candidatesOf(examples, { repository, tree, baseline });
    if (candidates.length > 0) return candidates;
  }
  return [];
}

/** The languages in which the test command would run a test, the most used first. */
function dialectsOf(tree: BaseTree, baseline: Baseline | null): Dialect[] {
  const familiesOf = (paths: string[]) => paths.flatMap((path) => languageOf(path)?.family ?? []);
  const tested = familiesOf(baseline ? testsIn(baseline.run).map(({ file }) => file) : []);
  const families = tested.length > 0 ? tested : familiesOf([...tree.entries.keys()]);
  const share = (dialect: Dialect) => families.filter((family) => family === dialect).length;
  return DIALECTS.filter((dialect) => share(dialect) > 0).sort((a, b) => share(b) - share(a));
}

async function examplesIn(texts: string[], repository: Repository): Promise<Example[]> {
  const whole = texts.join('\n');
  const names = new Names(repository, whole);
  const observations = await observe(texts, repository.dialect, onlyFunctionIn(whole, names));
  const isCrashWrong = !WANTS_AN_ERROR.test(whole);
  const isTestable = ({ actual, expected }: Observation) =>
    expected ||
    actual?.kind === 'hangs' ||
    (actual?.kind === 'raises' && actual.error !== 'AssertionError' && isCrashWrong);
  // What is said last stands: a comment or the hint may put the issue right.
  const examples = new Map<string, Example>();
  for (const observation of observations.filter(isTestable).slice(0, MAX_EXAMPLES)) {
    const example = await assemble(observation, repository, names);
    const key = squeeze([...(example?.setup ?? []), example?.subject].join(';'));
    if (example && !(example.check.kind === 'completes' && examples.has(key))) examples.set(key, example);
  }
  return [...examples.values()];
}

function onlyFunctionIn(text: string, names: Names): string | undefined {
  const words = new Set(text.match(/(?<=`)[\w$]+(?=`)|[\w$]+(?=\()|\b[a-z]+[A-Z_]\w+/g)?.slice(0, 100));
  const [name, ...others] = [...words].filter((word) => names.definitionOf(word)?.kind === 'function');
  return others.length === 0 ? name : undefined;
}

/** All the examples; the same in a file of their own; then fewer, in case one of them spoils the rest. */
async function candidatesOf(examples: Example[], setting: Setting): Promise<Patch[]> {
  const having = (standing: Example['standing']) => examples.filter((example) => example.standing === standing);
  const failing = having('stated').length > 0 ? having('stated') : having('guess');
  if (failing.length === 0) return [];
  const all = await writeTests([...failing, ...having('guard')], setting);
  const patches = [all.added, all.apart];
  for (const some of [failing, ...failing.slice(0, 2).map((example) => [example])]) {
    const { added, apart } = await writeTests(some, setting);
    patches.push(added ?? apart);
  }
  const distinct = new Map(patches.filter((patch) => patch !== undefined).map((patch) => [hashPatch(patch), patch]));
  return [...distinct.values()].slice(0, MAX_CANDIDATES);
}
