import { posix } from 'node:path';
import { shellQuote } from '../../core/text.js';
import type { Project } from '../project.js';
import { importsIn, packagesToBuild, testFilesOf } from './build.js';
import { launcherOf } from './managers.js';
import { dependenciesOf, type Manifest, scriptOf } from './manifest.js';
import { type ScriptContext, type Trimmed, trimScript } from './scripts.js';
import { invocationOf, wordsIn } from './steps.js';
import { readWorkspace, type Workspace } from './workspaces.js';

const BUILT_IN = 'node --test';
const TEST_SCRIPTS = ['test', 'test:unit', 'test-unit', 'unit', 'tests', 'test:node', 'test:run', 'test:ci'];
const BUILD_SCRIPTS = ['build', 'compile', 'prepare', 'prepack', 'prepublish'];
/** The programs that are supplied where a project leaves them out. The runners come in the order of asking. */
const RUNNERS = ['vitest', 'jest', 'mocha', 'ava', 'tape'];
const SUPPLIABLE = [...RUNNERS, 'tap', 'jasmine', 'uvu', 'nyc', 'c8', 'cross-env'];

const IDLE = /^(echo|exit|true|false|:)( |$)/;
const BUILDER = /^(tsc|tsup|tsdown|tshy|unbuild|rollup|rolldown|babel|swc|esbuild|webpack|microbundle|vite build)( |$)/;
/** Runs the script `test` of every member. These stop at the first failure, cache results or hide our variables. */
const FAN_OUT =
  /^(pnpm|lerna|turbo|nx run-many|yarn workspaces (run|foreach))(( (run|-r|--recursive|-[Apvit]+|--(all|parallel|stream|if-present|no-bail|topological)|--concurrency[= ]\S+))*) (--targets?=)?test( (-r|--(all|recursive|parallel|stream|if-present|no-bail|continue)|--concurrency[= ]\S+))*$/;

/** How one package's tests are run, from its own folder. */
interface Plan extends Trimmed {
  manifest: Manifest;
}

export async function testCommandOf(project: Project): Promise<string> {
  const workspace = await readWorkspace(project);
  const plans = await plansFor(project, workspace);
  const tests = plans.map(({ manifest, command }) => inFolder(manifest, command));
  // One package's failure must not hide the results of the next.
  const all = `(failed=0; ${tests.map((test) => `${test} || failed=1`).join('; ')}; exit $failed)`;
  return [...(await buildsFor(project, workspace, plans)), tests.length > 1 ? all : (tests[0] ?? BUILT_IN)].join(
    ' && ',
  );
}

export async function undeclaredRunners(project: Project, workspace: Workspace): Promise<string[]> {
  const declared = [workspace.root, ...workspace.members].flatMap((manifest) => [
    manifest.name,
    ...Object.keys(dependenciesOf(manifest)),
  ]);
  const words = (await plansFor(project, workspace)).flatMap(({ leaves }) => leaves.flatMap(wordsIn));
  const used = words.map((word) => /^(?:(?:\.\/)?node_modules\/.*\/)?_?([\w-]+)(?:\.js)?$/.exec(word)?.[1]);
  return SUPPLIABLE.filter((name) => used.includes(name) && !declared.includes(name));
}

async function contextOf(project: Project, { root }: Workspace, manifest: Manifest): Promise<ScriptContext> {
  return { project, manifest, launcher: await launcherOf(project, root) };
}

async function plansFor(project: Project, workspace: Workspace): Promise<Plan[]> {
  const root = await contextOf(project, workspace, workspace.root);
  const own = await scriptedPlan(root);
  const isFanOut = own?.leaves.every(
    (leaf) => FAN_OUT.test(leaf) || /^npm (run )?test (-ws|--workspaces)( --if-present)?$/.test(leaf),
  );
  if (own && !(isFanOut && workspace.members.length > 0)) return [own];

  const members = await Promise.all(workspace.members.map((member) => contextOf(project, workspace, member)));
  const scripted = (await Promise.all(members.map(scriptedPlan))).filter((plan) => plan !== null);
  return scripted.length > 0 ? scripted : [await unscriptedPlan(root)];
}

/** Passes over a script that only prints and exits, like the one that `npm init` writes, and one that only lints. */
async function scriptedPlan(context: ScriptContext): Promise<Plan | null> {
  for (const name of TEST_SCRIPTS.filter((some) => scriptOf(context.manifest, some))) {
    const trimmed = await trimScript(context, name);
    if (trimmed.leaves.some((leaf) => !IDLE.test(leaf))) return { ...trimmed, manifest: context.manifest };
  }
  return null;
}

async function unscriptedPlan({ project, manifest, launcher }: ScriptContext): Promise<Plan> {
  const files = testFilesOf(project, '');
  const runner = await runnerOf(project, manifest, files);
  const plan = { manifest, scripts: [] };
  if (runner) {
    const line = runner === 'vitest' ? 'vitest run' : [runner, ...patternsFor(project, runner, files)].join(' ');
    return { ...plan, command: launcher.line(line), leaves: [line] };
  }
  // In a package of types, the type checker is the test runner.
  const hasTypeTests = files.length === 0 && /\b(tsd|tstyche|dtslint)\b/.test(manifest.scripts.test ?? '');
  return { ...plan, command: hasTypeTests ? launcher.script('test') : BUILT_IN, leaves: [] };
}

/** By what the tests import, then by what the project declares or configures, then by the globals that they use. */
async function runnerOf(project: Project, manifest: Manifest, files: readonly string[]): Promise<string | undefined> {
  const text = (await Promise.all(files.slice(0, 20).map((file) => project.text(file)))).join('\n');
  const imports = importsIn(text).map((name) => (name === '@jest/globals' ? 'jest' : name));
  if (imports.includes('node:test')) return undefined;
  const isConfigured = (name: string) =>
    name in dependenciesOf(manifest) ||
    name in manifest ||
    project.paths.some((path) => path.startsWith(`${name}.config.`) || path.startsWith(`.${name}rc`));
  const named = RUNNERS.find((name) => imports.includes(name)) ?? RUNNERS.find(isConfigured);
  const usesGlobals =
    /^(describe|it|test)(\.\w+)?\(/m.test(text) &&
    !/(function|const|let|var|import) +\{? *(describe|it|test)\b/.test(text);
  if (named || !usesGlobals) return named;
  return /^test\(|\bexpect\(/m.test(text) && !imports.includes('chai') ? 'jest' : 'mocha';
}

/** mocha looks in one folder unless told, and tape in none. Patterns, not names, so that a new test is found too. */
function patternsFor(project: Project, runner: string, files: readonly string[]): string[] {
  const needsPatterns =
    runner === 'tape' || (runner === 'mocha' && !project.paths.some((path) => /^\.mocharc|mocha\.opts$/.test(path)));
  const patternFor = (file: string) => {
    const ending = /[._-](test|spec)\.\w+$/.exec(file)?.[0];
    if (ending) return file.includes('/') ? `${file.split('/')[0]}/**/*${ending}` : `*${ending}`;
    return file.includes('/') ? `${posix.dirname(file)}/*${posix.extname(file)}` : file;
  };
  return needsPatterns ? [...new Set(files.map(patternFor))].map((pattern) => shellQuote(`./${pattern}`)) : [];
}

/** Each proof starts from the base's install, so what the tests use is built every time, even where `prepare` built it. */
async function buildsFor(project: Project, workspace: Workspace, plans: readonly Plan[]): Promise<string[]> {
  const needed = new Set<Manifest>();
  for (const { manifest, scripts, leaves } of plans) {
    const buildsItself =
      scripts.some((name) => /^(build|compile)\b/.test(name)) ||
      leaves.some((leaf) => BUILDER.test(invocationOf(leaf)));
    for (const other of await packagesToBuild(project, workspace, manifest, leaves)) {
      if (!buildsItself || (other !== manifest && manifest !== workspace.root)) needed.add(other);
    }
  }
  const buildOf = async (manifest: Manifest) => {
    for (const name of BUILD_SCRIPTS.filter((some) => scriptOf(manifest, some))) {
      const { command } = await trimScript(await contextOf(project, workspace, manifest), name);
      if (command) return inFolder(manifest, command);
    }
    return '';
  };
  const builds = await Promise.all(
    [...workspace.members, workspace.root].filter((one) => needed.has(one)).map(buildOf),
  );
  // A member with no build of its own is built by the root's.
  return (builds.includes('') ? [await buildOf(workspace.root)] : builds).filter(Boolean);
}

function inFolder({ folder }: Manifest, command: string): string {
  return folder === '' ? command : `(cd ${shellQuote(`./${folder}`)} && ${command})`;
}
