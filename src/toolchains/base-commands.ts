import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type FileChange, type FileState, type Patch, toPatch } from '../core/patch.js';
import { parseJsonObject } from './documents.js';
import type { Project } from './project.js';
import { keepPyprojectSections, keepSetupCfgSections } from './pytest-sections.js';

/** Gives the patched file with the base's commands in it. `null` stands for a file that does not exist. */
type Keeper = (base: Buffer | null, patched: Buffer | null) => Buffer | null;

/** `config` and `wireit` are here because scripts are filled in from them. */
const COMMAND_KEYS = 'scripts config wireit jest mocha ava tap jasmine vitest c8 nyc'.split(' ');

const keepWhole: Keeper = (base) => base;

const KEEPERS: ReadonlyMap<string, Keeper> = new Map([
  ['package.json', keyKeeper(COMMAND_KEYS)],
  ['composer.json', keyKeeper(['scripts'])],
  // Each can name the shell, the plugins or the tasks through which scripts are run.
  ...['.npmrc', '.yarnrc', '.yarnrc.yml', 'turbo.json', 'nx.json', 'lerna.json'].map(
    (name) => [name, keepWhole] as const,
  ),
  ['pnpm-workspace.yaml', keepPnpmShell],
  ['pyproject.toml', keepPyprojectSections],
  ['setup.cfg', keepSetupCfgSections],
  ['rakefile', keepWhole],
  ['makefile', keepTestRecipes],
  ['gnumakefile', keepTestRecipes],
]);

/** The patch as a proof runs it: whatever decides how the tests are run stays as it is on the base. */
export function withBaseCommands(patch: Patch): Patch {
  return toPatch(patch.map((change) => ({ ...change, after: keepCommands(change) })));
}

/** A command together with the scripts that it calls and the runners' settings: the text that names their files. */
export async function harnessOf(project: Project, command: string): Promise<string> {
  const { scripts = {}, ...manifest } = parseJsonObject(await project.text('package.json')) ?? {};
  let text = command;
  const unused = new Map(Object.entries(scripts ?? {}));
  for (let round = 0; round < 3; round++) {
    for (const [name, script] of unused) {
      if (text.split(/[\s;&|()']+/).includes(name) && unused.delete(name)) text += `\n${script}`;
    }
  }
  const settings = project.paths.filter((path) => /^((jest|vitest|ava)\.config|\.mocharc)\.\w+$/.test(path));
  return [
    text,
    JSON.stringify(COMMAND_KEYS.map((key) => manifest[key])),
    ...(await Promise.all(settings.map(project.text))),
  ].join('\n');
}

function keepCommands({ path, before, after }: FileChange): FileState | null {
  const keep = KEEPERS.get(posix.basename(path).toLowerCase());
  if (!keep) return after;
  // A link would take its commands from a file with any other name.
  if (before?.mode === '120000' || after?.mode === '120000') return before;
  const bytes = keep(before?.bytes ?? null, after?.bytes ?? null);
  return bytes && { mode: (after ?? before)?.mode ?? '100644', bytes };
}

function keyKeeper(keys: readonly string[]): Keeper {
  return (base, patched) => keepKeys(keys, base, patched);
}

function keepKeys(keys: readonly string[], base: Buffer | null, patched: Buffer | null): Buffer | null {
  const text = patched?.toString() ?? '{}\n';
  const manifest = parseJsonObject(text);
  // No command can come from a manifest that does not parse, and the proof should see that the patch broke it.
  if (!manifest) return patched;

  const original = (base && parseJsonObject(base.toString())) ?? {};
  if (keys.every((key) => isDeepStrictEqual(manifest[key], original[key]))) return patched;

  const commands = Object.fromEntries(keys.map((key) => [key, original[key]]));
  const indent = /^[ \t]+/m.exec(text)?.[0];
  const restored = `${JSON.stringify({ ...manifest, ...commands }, null, indent)}${text.endsWith('\n') ? '\n' : ''}`;
  return Buffer.from(text.includes('\r\n') ? restored.replaceAll('\n', '\r\n') : restored);
}

/** The file also lists packages and versions, which a fix may have to change. */
function keepPnpmShell(base: Buffer | null, patched: Buffer | null): Buffer | null {
  const mentions = (file: Buffer | null) => /script-?Shell|node-?Options/i.test(file?.toString() ?? '');
  return mentions(base) || mentions(patched) ? base : patched;
}

/** The rest of a Makefile builds the source, and a fix may have to change that. */
function keepTestRecipes(base: Buffer | null, patched: Buffer | null): Buffer | null {
  const rule = /^(?:tests?|check)[ \t]*:(?!=).*(?:\n\t.*)*\n?/gm;
  const [original = '', text = ''] = [base, patched].map((file) => file?.toString('latin1'));
  const [kept = [], current = []] = [original, text].map((some) => some.match(rule) ?? []);
  if (!patched || kept.length === 0 || isDeepStrictEqual(kept, current)) return patched;
  const rest = kept.slice(current.length).map((recipe) => `\n${recipe}`);
  return Buffer.from([text.replace(rule, () => `${kept.shift() ?? ''}\n`), ...rest].join(''), 'latin1');
}
