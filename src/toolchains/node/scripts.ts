import { posix } from 'node:path';
import type { Project } from '../project.js';
import type { Launcher } from './managers.js';
import { type Manifest, scriptOf } from './manifest.js';
import { invocationOf, joinSteps, pipelineOf, type Step, stepsOf, unquoted, wordsIn } from './steps.js';

const anyOf = (...patterns: string[]) => new RegExp(`^(${patterns.join('|')})(\\s|$)`);

const RUNNER = /(?<![\w.-])(jest|vitest|_?mocha|ava|tape?|jasmine|uvu|--test)(?![\w-])/;
const UPLOADER = anyOf('coveralls|codecov|codacy-coverage|codeclimate-test-reporter');
/** Programs that check something other than behaviour. */
const CHECKER = anyOf(
  '(es|ts|ox|style|markdown|commit|lockfile-|ls-)lint(-cli2?)?|jshint|jslint|jscs|xo|(semi|ts-)?standard|eclint',
  'biome|rome|prettier|dprint|oxfmt|gts (check|lint)|(next|ng|vue-cli-service) lint|editorconfig-checker|cspell|remark',
  'tsd|tstyche|dtslint|flow|attw|publint|type-coverage|svelte-check|(vue-)?tsc .*--noEmit',
  '(npm )?audit|aud|audit-ci|snyk|nsp|license-checker|licensee|knip|depcheck|dependency-check|installed-check|ls-engines',
  'size-limit|bundlesize|bundlewatch|gzip-size|evalmd|husky|(nyc|c8|istanbul) (report|check-coverage)',
);
/** The same, told by the name of a script whose program is the project's own. */
const CHECKING_SCRIPT =
  /(^|[:_-])(lint|format|fmt|prettier|typecheck|type-check|check-types|audit|coveralls|codecov)($|[:_-])/;

const CALL = /^((?:(?:cross-env|env|\w+=\S*)\s+)*)(npm|pnpm|yarn|node(?= --run))\s+(.*)$/s;
const QUIET = /^(-s|--silent|-q|--quiet|--if-present)$/;
const SEQUENCE = /^(?:run-[sp]|npm-run-all2?) (.*)/s;
const MAX_CALLS = 200;

export interface ScriptContext {
  project: Project;
  manifest: Manifest;
  launcher: Launcher;
}

/** A script, less all that does not build or test. */
export interface Trimmed {
  /** Runs it from the manifest's folder; empty if nothing is left. */
  command: string;
  /** Every command that is left, with the calls of other scripts opened up. */
  leaves: string[];
  /** The names of the scripts that it goes through, its own included. */
  scripts: string[];
}

interface Walk extends ScriptContext {
  leaves: string[];
  scripts: string[];
  /** Steps that start a script, and so need nothing round them. */
  calls: Set<string>;
}

export async function trimScript(context: ScriptContext, name: string): Promise<Trimmed> {
  const walk: Walk = { ...context, leaves: [], scripts: [], calls: new Set() };
  const steps = await trimmedSteps(walk, name, []);
  const text = steps ? joinSteps(steps) : context.launcher.script(name);
  const isBare = !steps || steps.every((step) => walk.calls.has(step.text) && step.joint === '&&');
  // An npx further down would take the --call that starts this line for its own.
  const reset = walk.leaves.some((leaf) => /\bnpx\b|\bnpm exec\b/.test(leaf)) ? 'unset npm_config_call; ' : '';
  return { command: isBare ? text : context.launcher.line(reset + text), leaves: walk.leaves, scripts: walk.scripts };
}

/** With its hooks; `null` if it can run as it is. */
async function trimmedSteps(walk: Walk, name: string, callers: readonly string[]): Promise<Step[] | null> {
  if (callers.includes(name) || walk.scripts.push(name) > MAX_CALLS) return null;
  const steps: Step[] = [];
  let isChanged = false;
  for (const part of [`pre${name}`, name, `post${name}`]) {
    const own = stepsOf(scriptOf(walk.manifest, part) ?? '');
    const kept: Step[] = [];
    for (const { joint, text } of own) {
      // After a change of folder, a script's name means another manifest's.
      const hasMoved = kept.some((step) => /^cd\s/.test(step.text));
      const trimmed = await trimStep(walk, text, hasMoved ? null : [...callers, name]);
      isChanged ||= trimmed.length !== 1 || trimmed[0] !== text;
      kept.push(...trimmed.map((some, index): Step => ({ joint: index === 0 ? joint : '&&', text: some })));
    }
    steps.push(...asUnit(kept));
  }
  return isChanged ? steps : null;
}

/** In brackets, where they would otherwise reach into the steps that follow. */
function asUnit(steps: readonly Step[]): Step[] {
  const isLoose = steps.some(
    ({ joint, text }, index) => (index > 0 && joint === ';') || /^(cd|export)\s|\|\|/.test(text),
  );
  return isLoose ? [{ joint: '&&', text: `(${joinSteps(steps)})` }] : steps.map(({ text }) => ({ joint: '&&', text }));
}

/** What takes the step's place: itself, less, or the steps of the scripts that it calls. */
async function trimStep(walk: Walk, step: string, callers: readonly string[] | null): Promise<string[]> {
  const [head = '', ...tail] = pipelineOf(step);
  if (tail.some((command) => UPLOADER.test(invocationOf(command)))) {
    return RUNNER.test(head) || callIn(walk.manifest, head) ? trimStep(walk, head, callers) : [];
  }
  const call = callers && tail.length === 0 && callIn(walk.manifest, step);
  if (!call) {
    if (await isBesideThePoint(walk, head)) return [];
    walk.leaves.push(step);
    return [withoutWatching(step)];
  }

  const parts: string[] = [];
  let isChanged = false;
  for (const name of call.names) {
    const body = scriptOf(walk.manifest, name) ?? '';
    const isCheck = CHECKING_SCRIPT.test(name) && !RUNNER.test(body) && !/^test:(format|audit)/.test(name);
    const steps = isCheck ? [] : await trimmedSteps(walk, name, callers);
    const direct = walk.launcher.script(name);
    walk.calls.add(direct);
    isChanged ||= steps !== null;
    parts.push(...(steps?.map(({ text }) => text) ?? [direct]));
  }
  if (!isChanged) {
    if (step.startsWith('npm ')) walk.calls.add(step);
    return [withoutWatching(step, walk.leaves.at(-1))];
  }
  const text = [parts.join(' && '), ...call.args].join(' ');
  if (parts.length === 0 || (call.variables === '' && call.args.length === 0)) return parts;
  return [call.variables ? `(export ${call.variables}; ${text})` : text];
}

/** The project's own scripts that a command starts, with the variables and arguments that it gives them. */
function callIn(manifest: Manifest, command: string): { names: string[]; variables: string; args: string[] } | null {
  const sequence = SEQUENCE.exec(invocationOf(command))?.[1];
  if (sequence !== undefined && !/[=|]/.test(command)) {
    const patterns = sequence.split(' ').filter((word) => !word.startsWith('-'));
    const names = patterns.map((pattern) => Object.keys(manifest.scripts).filter((name) => isNamed(name, pattern)));
    return names.every((some) => some.length > 0) ? { names: names.flat(), variables: '', args: [] } : null;
  }
  const [, prefix = '', program, rest = ''] = CALL.exec(command) ?? [];
  const words = wordsIn(rest).filter((word) => !QUIET.test(word));
  const isRun = /^(run|run-script|--run)$/.test(words[0] ?? '');
  const [name = '', ...args] = isRun ? words.slice(1) : words;
  const isScript = (isRun || program !== 'npm' || name === 'test') && scriptOf(manifest, unquoted(name)) !== undefined;
  // npm keeps the options before `--` for itself, and they may send the call to another package.
  if (!isScript || (program === 'npm' && args[0] !== undefined && args[0] !== '--') || args.includes('||')) return null;
  const variables = wordsIn(prefix).filter((word) => word.includes('='));
  return { names: [unquoted(name)], variables: variables.join(' '), args: args.filter((arg) => arg !== '--') };
}

/** As npm-run-all reads a pattern: `*` stops at a colon, and `**` does not. */
function isNamed(name: string, pattern: string): boolean {
  const [, start, stars] = /^([^*]*)(\*{1,2})$/.exec(pattern) ?? [];
  if (start === undefined) return name === pattern;
  return name.startsWith(start) && (stars === '**' || !name.slice(start.length).includes(':'));
}

async function isBesideThePoint({ project, manifest }: Walk, command: string): Promise<boolean> {
  const invocation = invocationOf(command);
  if (CHECKER.test(invocation) || UPLOADER.test(invocation) || /codecov\.io\/bash/.test(command)) return true;
  if (!/^tsc( |$)/.test(invocation)) return false;
  const target = /(?:^| )(?:-p|--project) (\S+)/.exec(invocation)?.[1] ?? '.';
  const settings = posix.join(manifest.folder, target, target.endsWith('.json') ? '' : 'tsconfig.json');
  const text = await project.text(settings);
  return /^[^/\n]*"noEmit": *true/m.test(text) && !/--noEmit false|--outDir| -b\b|--build/.test(invocation);
}

/** @param runs the command that gets the step's arguments, where that is in another script */
function withoutWatching(step: string, runs = step): string {
  if (!RUNNER.test(runs) && !/\b(react-scripts|craco) test\b/.test(runs)) return step;
  // To jest, -w is the number of workers.
  const flags = /\b(mocha|ava|vitest)\b/.test(runs) ? '-w|--watch|--ui' : '--watch|--watchAll';
  return step
    .replace(new RegExp(` (${flags})(=true)?(?=\\s|$)`, 'g'), '')
    .replace(/\bvitest (watch|dev)(?=\s|$)/, 'vitest run');
}
