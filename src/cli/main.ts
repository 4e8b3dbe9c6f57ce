import { CommanderError } from 'commander';
import { Cancellation, hasCode, messageOf, PatchPilotError } from '../core/errors.js';
import type { CommandDefinition, Failure } from './commands/definition.js';
import { COMMAND_GROUPS } from './commands/index.js';
import { emptyRunResult } from './commands/run.js';
import { lines } from './plain.js';
import { createProgram, USAGE_REMEDY } from './program.js';
import { EXIT, type Terminal } from './terminal.js';

/** Runs the command line and returns its exit status. */
export async function main(args: readonly string[], terminal: Terminal): Promise<number> {
  let status: number = EXIT.success;
  const program = createProgram(terminal, async (definition, argument, flags) => {
    status = await definition.action({ argument: argument as never, flags: flags as never, terminal });
  });
  try {
    await program.parseAsync(args, { from: 'user' });
    return status;
  } catch (error) {
    return reportFailure(error, args, terminal);
  }
}

function reportFailure(error: unknown, args: readonly string[], { stdout, stderr, signal }: Terminal): number {
  if (error instanceof CommanderError && error.exitCode === 0) return EXIT.success;
  const failure = describeFailure(error, signal);
  if (!(error instanceof CommanderError)) stderr.write(lines(`patchpilot: ${failure.message}`, failure.remedy));
  if (args.includes('--json')) {
    const commands = COMMAND_GROUPS.flatMap((group) => group.commands);
    const result = emptyResult(commands, args, failure) ?? emptyRunResult(failure);
    stdout.write(`${JSON.stringify({ ...result, error: failure }, null, 2)}\n`);
  }
  if (failure.code === 'interrupted') return EXIT.interrupted;
  return failure.code === 'internal' || hasCode(error, 'sandbox_lost') ? EXIT.failure : EXIT.usage;
}

/** That of the command which the words name, if they name one. */
function emptyResult(
  commands: readonly CommandDefinition[],
  [word = '', ...rest]: readonly string[],
  failure: Failure,
): object | undefined {
  const command = commands.find(({ name, aliases }) => name === word || aliases?.includes(word));
  if (!command) return undefined;
  const result =
    'subcommands' in command ? emptyResult(command.subcommands, rest, failure) : command.emptyResult?.(failure);
  return result ?? {};
}

function describeFailure(error: unknown, signal: AbortSignal): Failure {
  if (signal.aborted || error instanceof Cancellation)
    return { code: 'interrupted', message: 'Interrupted.', remedy: '' };
  if (error instanceof PatchPilotError) return { code: error.code, message: error.message, remedy: error.remedy };
  if (error instanceof CommanderError) return { code: 'usage', message: error.message, remedy: USAGE_REMEDY };
  const stack = error instanceof Error ? error.stack : '';
  return {
    code: 'internal',
    message: messageOf(error),
    remedy: `This is a bug in PatchPilot; please report it.\n${stack}`,
  };
}
