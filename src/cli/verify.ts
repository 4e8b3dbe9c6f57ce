import { type VerifyRequest, verifyPatch } from '../runtime/verify-patch.js';
import { readInput, resolveFolder, usageError } from './input.js';
import { loadSettings, openServices, type SettingFlags } from './open-services.js';
import { describeVerdict, indent, lines } from './plain.js';
import { EXIT, type Terminal } from './terminal.js';

const MAX_DIFF_MB = 50;

interface VerifyFlags extends SettingFlags {
  repo: string;
  patch?: string;
  base?: string;
  head?: string;
  testCommand?: string;
  json?: boolean;
}

export async function verifyCommand(flags: VerifyFlags, terminal: Terminal): Promise<number> {
  const { stdout, stderr, signal } = terminal;
  const folder = resolveFolder(flags.repo, terminal);
  if (flags.testCommand?.trim() === '')
    throw usageError('--test-command is empty.', 'Give a command, or leave the flag out.');
  const change = await changeOf(flags, terminal);
  const services = await openServices(await loadSettings(flags, terminal), folder, terminal);

  const { verdict, confidence } = await verifyPatch(services, {
    folder,
    base: flags.base,
    change,
    testCommand: flags.testCommand,
    signal,
    onCommand(purpose, command, { exitCode, durationMs }) {
      const status = exitCode === null ? 'timed out' : `exit ${exitCode}`;
      stderr.write(lines(`${purpose.padEnd(9)} ${command}: ${status}, ${(durationMs / 1000).toFixed(1)} s`));
    },
  });

  (flags.json ? stderr : stdout).write(lines(verdict.verdict, indent(describeVerdict(verdict, confidence))));
  if (flags.json) {
    const { reasons, warnings, failToPass, passToFail } = verdict;
    stdout.write(
      `${JSON.stringify({ verdict: verdict.verdict, reasons, warnings, failToPass, passToFail, confidence }, null, 2)}\n`,
    );
  }
  return verdict.verdict === 'verified' ? EXIT.success : EXIT.failure;
}

async function changeOf({ patch, base, head }: VerifyFlags, terminal: Terminal): Promise<VerifyRequest['change']> {
  if (patch !== undefined && head === undefined) return { diff: await readInput(patch, MAX_DIFF_MB, terminal) };
  if (patch === undefined && base !== undefined && head !== undefined) return { head };
  throw usageError(
    'It is not clear which change to verify.',
    'Pass either --patch FILE, or --base REVISION and --head REVISION.',
  );
}
