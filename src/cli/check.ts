import { count } from '../core/text.js';
import { type Check, runChecks } from '../runtime/checks/index.js';
import type { Environment } from '../runtime/settings/environment.js';
import { asUser } from '../runtime/settings/settings.js';
import { type Paint, painterFor } from './colour.js';
import { resolveFolder } from './input.js';
import { type SettingFlags, settingsWith, variablesOf } from './open-services.js';
import { lines } from './plain.js';
import { EXIT, type Terminal } from './terminal.js';

const STYLES = { ok: 'green', absent: 'dim', warning: 'yellow', failed: 'red' } as const;
const STATUS_WIDTH = 9;
const NAME_WIDTH = 12;

interface CheckFlags extends SettingFlags {
  repo: string;
  json?: boolean;
}

export async function checkCommand(flags: CheckFlags, terminal: Terminal): Promise<number> {
  const { env, cwd, stdout, signal } = terminal;
  const output = flags.json ? terminal.stderr : stdout;
  const folder = resolveFolder(flags.repo, terminal);
  const settingsFrom = (all: Environment) => asUser(settingsWith(flags, all, terminal));
  const checks: Check[] = [];
  for await (const check of runChecks({ env, flags: variablesOf(flags), cwd, folder, settingsFrom, signal })) {
    checks.push(check);
    output.write(describeCheck(check, painterFor(output, env)));
  }

  const failures = checks.filter(({ status }) => status === 'failed').length;
  output.write(failures === 0 ? '\nNothing failed.\n' : `\n${count(failures, 'check')} failed.\n`);
  if (flags.json) stdout.write(`${JSON.stringify({ ok: failures === 0, checks }, null, 2)}\n`);
  return failures === 0 ? EXIT.success : EXIT.failure;
}

function describeCheck({ name, status, message, remedy }: Check, paint: Paint): string {
  const text = lines(message, remedy && `→ ${remedy}`).replace(
    /\n(?=.)/g,
    `\n${' '.repeat(STATUS_WIDTH + NAME_WIDTH)}`,
  );
  return paint(STYLES[status], status.padEnd(STATUS_WIDTH)) + name.padEnd(NAME_WIDTH) + text;
}
