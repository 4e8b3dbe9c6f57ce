import { PatchPilotError } from '../core/errors.js';
import type { Sandbox, Traffic } from '../core/ports/sandbox.js';
import type { CommandResult } from '../core/test-run.js';
import { lastLines, titleOf } from '../core/text.js';

const MAX_OUTPUT_LENGTH = 3000;
const MAX_HOSTS_NAMED = 3;

export type CommandListener = (purpose: string, command: string, result: CommandResult) => Promise<void>;

export interface InstallOptions {
  /** `null` is whatever the operator allows. */
  hosts: readonly string[] | null;
  timeoutMs: number;
  onCommand: CommandListener;
}

export class InstallFailure extends PatchPilotError {
  /** The command, and the end of what it printed. */
  readonly output: string;

  constructor(command: string, result: CommandResult & { traffic: Traffic }, timeoutMs: number) {
    const how =
      result.exitCode === null
        ? `did not finish within ${timeoutMs / 1000} seconds`
        : `failed with exit status ${result.exitCode}`;
    const refusals = result.traffic.refused
      .slice(0, MAX_HOSTS_NAMED)
      .map(({ host, reason }) => `\`${host}\` was not reached, because ${reason.replace(/\.$/, '')}.`);
    super(
      'install_failed',
      [`Installing the dependencies ${how}: \`${titleOf(command, 120)}\`.`, ...refusals].join(' '),
      'Set `setup` in .github/patchpilot.yml to the commands that install them, or `image` to one that has the tools they need.',
    );
    this.output = `$ ${titleOf(command, 500)}\n${lastLines(result.output, MAX_OUTPUT_LENGTH)}`;
  }
}

/** Runs the commands with network, and returns the hosts that they reached. Throws an `InstallFailure`. */
export async function runInstall(
  sandbox: Sandbox,
  commands: readonly string[],
  { hosts, timeoutMs, onCommand }: InstallOptions,
): Promise<string[]> {
  const reached = new Set<string>();
  for (const command of commands) {
    const result = await sandbox.execOnline(command, { timeoutMs, hosts });
    await onCommand('install', command, result);
    if (result.exitCode !== 0) throw new InstallFailure(command, result, timeoutMs);
    for (const host of result.traffic.reached) reached.add(host);
  }
  return [...reached];
}
