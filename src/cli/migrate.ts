import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import { promisify } from 'node:util';
import { MAX_CASES_BYTES } from '../core/cases-file.js';
import { isTreePath } from '../core/paths.js';
import type { Migration } from '../core/task.js';
import { shellQuote } from '../core/text.js';
import { unpackExample } from '../runtime/migration/examples.js';
import { asMigration, migrationIssue } from '../runtime/migration/migration.js';
import type { AskedMigration } from '../runtime/migration/migration-request.js';
import type { Settings } from '../runtime/settings/settings.js';
import { issueOrAddress, readInput, resolveOutputFile, usageError } from './input.js';
import { loadSettings, tellOn } from './open-services.js';
import { type RunFlags, runWithFlags } from './run.js';
import { saveExport } from './save-export.js';
import type { Terminal } from './terminal.js';

interface MigrateFlags extends RunFlags {
  vendor?: string;
  to?: string;
  adapter?: string;
  adapterCommand?: string;
  cases?: string;
  url?: string[];
  auditOnly?: boolean;
  export?: string;
  example?: string;
}

interface Plan {
  asked: AskedMigration;
  flags: RunFlags;
  settings: Settings;
  bundled?: Migration['example'];
}

export async function migrateCommand(words: string[], given: MigrateFlags, terminal: Terminal): Promise<number> {
  const exportFile = given.export === undefined ? undefined : resolveOutputFile(given.export, terminal);
  const usual = await loadSettings(given, terminal);
  const { asked, flags, settings, bundled }: Plan =
    given.example === undefined
      ? { asked: await askedBy(given, terminal), flags: given, settings: usual }
      : await planExample(given.example, words, given, usual, terminal);
  return runWithFlags(
    {
      goal: 'migrate',
      issue: words.length > 0 ? await issueOrAddress(words, settings.env, terminal) : migrationIssue(asked),
      settings,
      exportFile,
      adapt: (work) => asMigration(work, { ...asked, auditOnly: given.auditOnly }, settings, bundled),
      async finish({ state, receipt }) {
        if (bundled && receipt) tellOn(terminal)(`To replay it: ${replayCommand(receipt, flags)}`);
        return { export: exportFile ? await saveExport(state, exportFile, terminal) : null };
      },
    },
    flags,
    terminal,
  );
}

async function askedBy(flags: MigrateFlags, terminal: Terminal): Promise<AskedMigration> {
  const { vendor, to, url: urls, adapter, adapterCommand, cases: name, repo = '.' } = flags;
  if (vendor === undefined || to === undefined) {
    throw usageError(
      `A migration needs ${[vendor === undefined && '--vendor', to === undefined && '--to'].filter(Boolean).join(' and ')}.`,
      'Name both, as in --vendor express --to 5.0.0, or try --example stripe-basil.',
    );
  }
  // Files may be named from where the user stands, or from the root of the repository.
  const root = resolve(terminal.cwd, repo);
  const inTree = (path: string) => {
    const within = relative(root, resolve(terminal.cwd, path)).replaceAll(sep, '/');
    return isTreePath(within) && existsSync(resolve(root, within)) ? within : undefined;
  };
  const isAtHand = name !== undefined && (name === '-' || existsSync(resolve(terminal.cwd, name)));
  const bytes = isAtHand ? await readInput(name, MAX_CASES_BYTES / 2 ** 20, terminal) : undefined;
  return {
    vendor,
    to,
    urls,
    adapter: adapter?.replace(/^.+?(?=::?[^:\\/]+$)/, (path) => inTree(path) ?? path),
    adapterCommand,
    cases: name === undefined ? undefined : bytes ? { name, bytes, path: inTree(name) } : { path: name },
  };
}

async function planExample(
  name: string,
  words: string[],
  given: MigrateFlags,
  usual: Settings,
  terminal: Terminal,
): Promise<Plan> {
  const own = (['vendor', 'to', 'adapter', 'adapterCommand', 'cases', 'url', 'audit', 'testCommand'] as const).find(
    (flag) => given[flag] !== undefined,
  );
  if (own || words.length > 0) {
    const what = own ? `--${own.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`)}` : 'an issue';
    throw usageError(
      `An example brings its own project, cases and evidence, so it does not take ${what}.`,
      'Leave that out.',
    );
  }
  const { folder, audit, asked, bundled } = await unpackExample(name);
  const tell = tellOn(terminal);
  tell(`The example's project is copied to ${folder}${given.repo === undefined ? '' : '; --repo is not used'}.`);
  // Docker would have to pull an image, and the example is to work with no network.
  const isLocal = !usual.env.PATCHPILOT_SANDBOX && !usual.chosen.image && (await hasPython(usual));
  if (isLocal)
    tell(
      "Its code is PatchPilot's own and no model is called, so it runs on this machine's Python. For a container, add --sandbox docker.",
    );
  return {
    asked,
    bundled,
    settings: isLocal ? { ...usual, sandbox: 'local' } : usual,
    flags: { ...given, repo: folder, audit, llmRepair: false, ...(isLocal && { sandbox: 'local' }) },
  };
}

/** The example's project and its audit are not where the user stands. */
function replayCommand(receipt: string, { repo, audit, sandbox }: RunFlags): string {
  const flags = Object.entries({ receipt, repo, audit, sandbox });
  return [
    'patchpilot verify',
    ...flags.flatMap(([name, value]) => (value ? `--${name} ${shellQuote(value)}` : [])),
  ].join(' ');
}

function hasPython({ env }: Settings): Promise<boolean> {
  return promisify(execFile)('sh', ['-c', 'python3 --version'], { env: { PATH: env.PATH } }).then(
    () => true,
    () => false,
  );
}
