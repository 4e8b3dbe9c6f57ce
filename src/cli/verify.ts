import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { RunEvent } from '../core/events.js';
import { compareReceipts, parseReceipt, type Receipt } from '../report/receipt.js';
import { readAudit } from '../runtime/audit-folder.js';
import { type Change, diffChange, localBase, receiptBase, revisionChange } from '../runtime/changes.js';
import type { Settings } from '../runtime/settings.js';
import { RECEIPT_FILE } from '../runtime/trace.js';
import { verdictOf, verifyPatch } from '../runtime/verify-patch.js';
import { readInput, resolveFolder, usageError } from './input.js';
import { loadSettings, openServices, type SettingFlags } from './open-services.js';
import { describeVerdict, indent, lines } from './plain.js';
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
  const settings = await loadSettings({ ...flags, image: flags.image ?? receipt?.image?.name }, terminal);
  const { hidden, ...audit } = await readAudit(
    flags.audit && resolveFolder(flags.audit, terminal, '--audit'),
    folder,
    signal,
  );
  const change = await changeOf({ ...flags, url, folder, hidden, receipt }, settings, terminal);

  const testCommand = flags.testCommand ?? receipt?.commands.test;
  const { state, trace } = await verifyPatch(await openServices(settings, folder, terminal), {
    change,
    folder,
    testCommand,
    givenCheck: receipt?.commands.isGivenCheck ? testCommand : null,
    ...audit,
    signal,
    onEvent: (event) => stderr.write(progressLine(event)),
  });
  signal.throwIfAborted();

  const verdict = verdictOf(state);
  const confidence = state.candidates[0]?.confidence ?? null;
  const differences = receipt && compareReceipts(receipt, state);
  const receiptFile = existsSync(join(trace, RECEIPT_FILE)) ? join(trace, RECEIPT_FILE) : null;
  (flags.json ? stderr : stdout).write(
    lines(
      verdict.verdict,
      indent(describeVerdict(verdict, confidence)),
      differences &&
        (differences.length === 0 ? 'The replay matches the receipt.' : 'The replay differs from the receipt:'),
      ...(differences ?? []).map(({ message }) => indent(message)),
      receiptFile ? `Receipt: ${receiptFile}` : `Trace: ${trace}`,
    ),
  );
  if (flags.json) {
    const { reasons, warnings, failToPass, passToFail } = verdict;
    const result = {
      verdict: verdict.verdict,
      reasons,
      warnings,
      failToPass,
      passToFail,
      confidence,
      differences,
      receipt: receiptFile,
      trace,
    };
    stdout.write(`${JSON.stringify(result, null, 2)}\n`);
  }
  return verdict.verdict === 'verified' && !differences?.length ? EXIT.success : EXIT.failure;
}

function checkFlags(url: string | undefined, { patch, base, head, receipt, testCommand, audit }: VerifyFlags): void {
  if (testCommand?.trim() === '' || audit === '')
    throw usageError(`--${audit === '' ? 'audit' : 'test-command'} is empty.`, 'Give a value, or leave the flag out.');
  const ways = [url, patch, head, receipt].filter((way) => way !== undefined);
  if (ways.length === 1 && (base === undefined ? head === undefined : url === undefined)) return;
  throw usageError(
    'It is not clear which change to verify.',
    'Pass one of: --patch FILE; --base REVISION and --head REVISION; the URL of a pull request; --receipt FILE.',
  );
}

type Target = Pick<VerifyFlags, 'patch' | 'base' | 'head'> & {
  url: string | undefined;
  folder: string;
  hidden: Parameters<typeof localBase>[2];
  receipt: Receipt | undefined;
};

async function changeOf(
  { url, folder, hidden, receipt, patch = '-', base, head }: Target,
  { env }: Settings,
  terminal: Terminal,
): Promise<Change> {
  // GitHub's client is slow to load, and most runs do without it.
  if (url !== undefined) return (await import('../runtime/pull-request-url.js')).changeAtUrl(url, env, terminal.signal);
  if (base !== undefined && head !== undefined) return revisionChange(folder, base, head);
  if (!receipt) return diffChange(localBase(folder, base, hidden), await readInput(patch, MAX_INPUT_MB, terminal));
  const source = base === undefined ? receiptBase(folder, receipt, hidden) : localBase(folder, base, hidden);
  return diffChange(source, Buffer.from(receipt.patch.diff));
}

function progressLine(event: RunEvent): string {
  if (event.type !== 'command_ran') return '';
  const status = event.exitCode === null ? 'timed out' : `exit ${event.exitCode}`;
  return lines(`${event.purpose.padEnd(9)} ${event.command}: ${status}, ${(event.durationMs / 1000).toFixed(1)} s`);
}
