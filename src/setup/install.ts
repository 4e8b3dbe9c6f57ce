import { hasCode, PatchPilotError } from '../core/errors.js';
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
  /** @param output the command, and the end of what it printed */
  constructor(
    message: string,
    remedy: string,
    readonly output = '',
  ) {
    super('install_failed', message, remedy);
  }
}

/** Runs the commands with network, and returns their traffic. Throws an `InstallFailure`. */
export async function runInstall(
  sandbox: Sandbox,
  commands: readonly string[],
  { hosts, timeoutMs, onCommand }: InstallOptions,
): Promise<Traffic> {
  const all: Traffic[] = [];
  for (const command of commands) {
    const result = await sandbox.execOnline(command, { timeoutMs, hosts }).catch((error) => {
      // With no relay or no proxy there is no install, but the tests may not need one.
      throw hasCode(error, 'sandbox_unavailable', 'config_invalid')
        ? new InstallFailure(error.message, error.remedy)
        : error;
    });
    await onCommand('install', command, result);
    if (result.exitCode !== 0) throw failureOf(command, result, timeoutMs);
    all.push(result.traffic);
  }
  return {
    reached: [...new Set(all.flatMap(({ reached }) => reached))],
    refused: all.flatMap(({ refused }) => refused),
  };
}

export function describeRefusals(refused: Traffic['refused']): string[] {
  const sentences = refused.map(
    ({ host, reason }) => `\`${host}\` was not reached, because ${reason.replace(/\.$/, '')}.`,
  );
  return [...new Set(sentences)].slice(0, MAX_HOSTS_NAMED);
}

function failureOf(command: string, result: CommandResult & { traffic: Traffic }, timeoutMs: number): InstallFailure {
  const { exitCode, traffic, output } = result;
  const how =
    exitCode === null ? `did not finish within ${timeoutMs / 1000} seconds` : `failed with exit status ${exitCode}`;
  return new InstallFailure(
    [`Installing the dependencies ${how}: \`${titleOf(command, 120)}\`.`, ...describeRefusals(traffic.refused)].join(
      ' ',
    ),
    'Set `setup` in .github/patchpilot.yml to the commands that install them, or `image` to one that has the tools they need.',
    `$ ${titleOf(command, 500)}\n${lastLines(output, MAX_OUTPUT_LENGTH)}`,
  );
}
