import { relative, resolve, sep } from 'node:path';
import type { RunEvent } from '../core/events.js';
import { imageSourceOf } from '../core/ports/sandbox.js';
import type { RunState } from '../core/run-state.js';
import { titleOf } from '../core/text.js';
import { isSuspicion } from '../core/verdict.js';
import { parseReceipt, type Receipt } from '../report/receipt.js';
import { readAudit } from '../runtime/runs/audit-folder.js';
import { type Change, diffChange, localBase, receiptBase, revisionChange } from '../runtime/runs/changes.js';
import type { TracedRun } from '../runtime/runs/traced-run.js';
import { verdictOf, verifyPatch } from '../runtime/runs/verify-patch.js';
import { verificationResult } from '../runtime/runs/verify-result.js';
import type { Settings } from '../runtime/settings/settings.js';
import { readInput, resolveAuditFolder, resolveFolder, usageError } from './input.js';
import { loadSettings, openServices, type SettingFlags } from './open-services.js';
import { describeVerdict, indent, lines } from './plain.js';
import { setupLines } from './run-progress.js';
import { EXIT, type Terminal } from './terminal.js';

const MAX_INPUT_MB = 100;

interface VerifyFlags extends SettingFlags {
  repo: string;
  patch?: string;
  base?: string;
  head?: string;
  receipt?: string;
  audit?: string;
  testCommand?: string;
  json?: boolean;
}

export async function verifyCommand(url: string | undefined, flags: VerifyFlags, terminal: Terminal): Promise<number> {
  const { stdout, stderr, signal } = terminal;
  checkFlags(url, flags);
  const folder = resolveFolder(flags.repo, terminal);
  const receipt =
    flags.receipt === undefined ? undefined : parseReceipt(await readInput(flags.receipt, MAX_INPUT_MB, terminal));
  const settings = await loadSettings(flags, terminal);
  const { hidden, ...audit } = await readAudit(resolveAuditFolder(flags.audit, terminal), folder, signal);
  const change = await changeOf({ url, flags, folder, hidden, receipt }, settings, terminal);

  // As with a repository's, a receipt's choices give way to the user's.
  const chosen = {
    image: settings.chosen.image ?? (receipt?.image ? imageSourceOf(receipt.image.name) : undefined),
    // These would run with network, and with the user's registry tokens: a receipt cannot ask for that.
    setupCommands: settings.chosen.setupCommands,
    build: settings.chosen.build ?? receipt?.commands.build,
  };
  const services = openServices({ ...settings, chosen }, folder, terminal);
  const testCommand = flags.testCommand ?? receipt?.commands.test;
  const run = await verifyPatch(services, {
    change,
    folder,
    testCommand,
    givenCheck: receipt?.commands.isGivenCheck ? testCommand : null,
    ...audit,
    migration: receipt?.migration,
    signal,
    onEvent: (event, state) => stderr.write(progressLine(event, state)),
  });
  signal.throwIfAborted();

  const result = verificationResult(run, receipt);
  (flags.json ? stderr : stdout).write(describeResult(run, result));
  if (flags.json) stdout.write(`${JSON.stringify(result, null, 2)}\n`);
  return result.verdict === 'verified' && !result.differences?.length ? EXIT.success : EXIT.failure;
}

export function describeResult({ state }: TracedRun, result: ReturnType<typeof verificationResult>): string {
  const { verdict, warnings, confidence, differences, receipt, trace } = result;
  return lines(
    verdict === 'verified' && warnings.some(isSuspicion) ? 'verified, but under suspicion' : verdict,
    indent(describeVerdict(verdictOf(state), confidence)),
    differences &&
      (differences.length === 0 ? 'The replay matches the receipt.' : 'The replay differs from the receipt:'),
    ...(differences ?? []).map(({ message }) => indent(message)),
    receipt ? `Receipt: ${receipt}` : `Trace: ${trace}`,
  );
}

function checkFlags(url: string | undefined, { patch, base, head, receipt, testCommand }: VerifyFlags): void {
  if (testCommand?.trim() === '')
    throw usageError('--test-command is empty.', 'Give a command, or leave the flag out.');
  const ways = [url, patch, head, receipt].filter((way) => way !== undefined);
  if (ways.length === 1 && (base === undefined ? head === undefined : url === undefined)) return;
  throw usageError(
    'It is not clear which change to verify.',
    'Pass one of: --patch FILE; --base REVISION and --head REVISION; the URL of a pull request; --receipt FILE.',
  );
}

interface Target {
  url: string | undefined;
  flags: VerifyFlags;
  folder: string;
  hidden: Parameters<typeof localBase>[2];
  receipt: Receipt | undefined;
}

async function changeOf(
  { url, flags, folder, hidden, receipt }: Target,
  { env }: Settings,
  terminal: Terminal,
): Promise<Change> {
  const { patch = '-', base, head } = flags;
  // GitHub's client is slow to load, and most runs do without it.
  if (url !== undefined)
    return (await import('../runtime/github/pull-request-url.js')).changeAtUrl(url, env, terminal.signal);
  if (base !== undefined && head !== undefined) return revisionChange(folder, base, head);
  if (!receipt) return diffChange(localBase(folder, base, hidden), await readInput(patch, MAX_INPUT_MB, terminal));
  // A receipt that has been saved into the folder is no part of its own base.
  const saved = relative(folder, resolve(terminal.cwd, flags.receipt ?? '')).replaceAll(sep, '/');
  const source =
    base === undefined
      ? receiptBase(folder, receipt, [...hidden, { path: saved, after: null }])
      : localBase(folder, base, hidden);
  return diffChange(source, Buffer.from(receipt.patch.diff));
}

export function progressLine(event: RunEvent, { started }: RunState): string {
  if (event.type === 'understood') {
    const { issue, base } = started.task;
    return lines(`${issue.title}, on ${base.description}`, ...base.notes.map(indent));
  }
  if (event.type === 'prepared') return lines(setupLines(event));
  if (event.type !== 'command_ran') return '';
  const status = event.exitCode === null ? 'timed out' : `exit ${event.exitCode}`;
  return lines(
    `${event.purpose.padEnd(9)} ${titleOf(event.command, 120)}: ${status}, ${(event.durationMs / 1000).toFixed(1)} s`,
  );
}
