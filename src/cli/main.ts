import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { assetUrl } from '../core/assets.js';
import { hasCode, messageOf, PatchPilotError } from '../core/errors.js';
import { emptyResult, type Failure } from './json.js';
import { lines } from './plain.js';
import { EXIT, type Terminal } from './terminal.js';

/** Runs the command line and returns its exit status. Commands are imported on use, so that `--help` is quick. */
export async function main(args: readonly string[], terminal: Terminal): Promise<number> {
  let status: number = EXIT.success;
  const { version, description } = JSON.parse(readFileSync(assetUrl('../package.json'), 'utf8'));
  const program = new Command('patchpilot')
    .description(description)
    .version(version)
    .exitOverride()
    .showHelpAfterError('Add --help to see the usage.')
    .configureOutput({
      writeOut: (text) => terminal.stdout.write(text),
      writeErr: (text) => terminal.stderr.write(text),
    });

  const inSandbox = (command: Command) =>
    command
      .option(
        '--sandbox <name>',
        'docker (the default), bubblewrap, or local: no isolation, only for code that you trust',
      )
      .option('--image <name>', "the Docker image, in place of the language's official one")
      .option('--dockerfile <file>', 'build the image from this file of the repository')
      .option(
        '--setup-command <command>',
        'how to install the dependencies; may be repeated',
        (command, earlier: string[] = []) => [...earlier, command],
      )
      .option('--build <tool>', 'for C and C++: auto (the default), g++, make, cmake or none')
      .option('--json', 'print one JSON object; progress goes to standard error');

  inSandbox(
    program
      .command('run')
      .description('fix an issue in a local folder, and prove the fix')
      .argument('<issue...>', 'a Markdown file, - for standard input, or plain words')
      .option('--repo <dir>', 'the folder, as it is now', '.')
      .option('--test-command <command>', 'a check that fails because of the bug, and must pass afterwards')
      .option('--audit <dir>', 'tests that the model never sees, and that the fix must pass')
      .option('--hint <text>', 'a word of advice for the model')
      .option('--no-llm-repair', 'use no model: try only quoted diffs and the search among small edits')
      .option('--no-pr', 'open no pull request (a run on a folder never does)')
      .option('-y, --yes', 'write a verified fix to the folder without asking')
      .option('--patch-file <file>', 'also save a verified fix as a patch')
      .option('--provider <name>', 'openai, anthropic or compatible')
      .option('--model <id>', "the model, in place of the provider's default"),
  ).action(async (words, flags) => {
    status = await (await import('./run.js')).runCommand(words, flags, terminal);
  });

  inSandbox(
    program
      .command('verify')
      .description("prove anyone's patch: a test must fail before it and pass after it")
      .argument('[url]', 'a pull request on GitHub')
      .option('--repo <dir>', 'the folder', '.')
      .option('--patch <file>', 'a unified diff, or - for standard input')
      .option('--base <revision>', 'the code before the change (default with --patch: the folder as it is)')
      .option('--head <revision>', 'the code after the change, in place of --patch')
      .option('--receipt <file>', 'replay an earlier proof, and report any difference')
      .option('--audit <dir>', 'further tests that the patch must pass')
      .option('--test-command <command>', 'how to run the tests'),
  ).action(async (url, flags) => {
    status = await (await import('./verify.js')).verifyCommand(url, flags, terminal);
  });

  program
    .command('map')
    .description("show a folder's symbols and imports, or the files that an issue points at")
    .option('--repo <dir>', 'the folder, as it is now', '.')
    .option('--issue <file>', 'rank the files for this issue: a Markdown file, - for standard input, or plain words')
    .option('--json', 'print one JSON object')
    .action(async (flags) => {
      status = await (await import('./map.js')).mapCommand(flags, terminal);
    });

  const bench = program.command('bench').description('measure PatchPilot');
  bench
    .command('locate')
    .description('measure the ranking on issues whose fixes are known')
    .argument('<cases>', 'a JSON Lines file')
    .option('--repos <dir>', 'the folder of repositories (default: repositories/ beside the cases)')
    .option('--only <text>', 'only the cases whose id holds this text')
    .option('--no-history', 'rank without past commits')
    .option('--json', 'print one JSON object; progress goes to standard error')
    .action(async (cases, flags) => {
      status = await (await import('./bench-locate.js')).benchLocateCommand(cases, flags, terminal);
    });

  inSandbox(
    bench
      .command('verify')
      .description('measure the proof on patches that are known to be honest or bad')
      .argument('<cases>', 'a JSON Lines file')
      .option('--repos <dir>', 'the folder of repositories (default: repositories/ beside the cases)')
      .option('--only <text>', 'only the cases whose id holds this text')
      .option('--without-source', "leave out each patch's source side; then all must be rejected")
      .option('--jobs <count>', 'cases at once', '1'),
  ).action(async (cases, flags) => {
    status = await (await import('./bench.js')).benchVerifyCommand(cases, flags, terminal);
  });

  inSandbox(
    bench
      .command('repair')
      .description('measure models on seeded bugs, each judged by a hidden test')
      .argument('[suite]', 'a folder of cases (default: those that come with PatchPilot)')
      .option('--models <names>', 'none, provider/model or a model of the configured provider, with commas between')
      .option('--repeat <count>', 'runs of each case with each model', '1')
      .option('--only <texts>', 'only the cases whose id holds one of these, with commas between')
      .option('--out <dir>', 'where the reports go (default: a new folder in patchpilot-bench/)'),
  ).action(async (suite, flags) => {
    status = await (await import('./bench-repair.js')).benchRepairCommand(suite, flags, terminal);
  });

  inSandbox(
    bench
      .command('swe-bench')
      .description('write predictions for the SWE-bench harness; run it again to go on')
      .argument('<instances>', 'a JSON or JSON Lines export of the dataset')
      .option('--model <name>', 'none, provider/model or a model of the configured provider')
      .option('--repos <dir>', 'a folder of clones, in place of fetching each base commit')
      .option('--remote <url>', 'where owner/name is fetched from', 'https://github.com')
      .option('--only <texts>', 'only the instances whose id holds one of these, with commas between')
      .option('--out <dir>', 'where predictions.jsonl goes', 'patchpilot-bench/swe-bench'),
  ).action(async (instances, flags) => {
    status = await (await import('./bench-swe.js')).benchSweCommand(instances, flags, terminal);
  });

  addServiceCommands(program, terminal, (result) => {
    status = result;
  });

  try {
    await program.parseAsync(args, { from: 'user' });
    return status;
  } catch (error) {
    return reportFailure(error, args, terminal);
  }
}

function addServiceCommands(program: Command, terminal: Terminal, exitWith: (status: number) => void): void {
  program
    .command('serve')
    .description('run the GitHub App, or register it if APP_ID is not set')
    .action(async () => exitWith(await (await import('./serve.js')).serveCommand(terminal)));

  program
    .command('worker')
    .description("work on the App's jobs, in the PostgreSQL database at DATABASE_URL")
    .action(async () => exitWith(await (await import('./worker.js')).workerCommand(terminal)));

  const queue = program.command('queue').description("look at the App's queue, or pause it");
  for (const [action, description] of [
    ['status', 'count the jobs and workers'],
    ['pause', 'start no more runs; those under way go on, and new jobs are stored'],
    ['resume', 'start runs again'],
  ] as const) {
    queue
      .command(action)
      .description(description)
      .option('--json', 'print one JSON object')
      .action(async (flags) => exitWith(await (await import('./operate.js')).queueCommand(action, flags, terminal)));
  }

  program
    .command('backup')
    .description("write the App's database to a file, also while it runs")
    .argument('<file>', 'an earlier one is replaced')
    .action(async (file) => exitWith(await (await import('./operate.js')).backupCommand(file, terminal)));

  program
    .command('restore')
    .description("fill the App's empty database from a backup")
    .argument('<file>', 'as `patchpilot backup` wrote it')
    .action(async (file) => exitWith(await (await import('./operate.js')).restoreCommand(file, terminal)));
}

function reportFailure(error: unknown, args: readonly string[], { stdout, stderr, signal }: Terminal): number {
  if (error instanceof CommanderError && error.exitCode === 0) return EXIT.success;
  const failure = describeFailure(error, signal);
  if (!(error instanceof CommanderError)) stderr.write(lines(`patchpilot: ${failure.message}`, failure.remedy));
  if (args.includes('--json')) {
    // Zeros would pass for an empty queue.
    const result = args[0] === 'queue' ? {} : emptyResult(args, failure);
    stdout.write(`${JSON.stringify({ ...result, error: failure }, null, 2)}\n`);
  }
  if (signal.aborted) return EXIT.interrupted;
  return failure.code === 'internal' || hasCode(error, 'sandbox_lost') ? EXIT.failure : EXIT.usage;
}

function describeFailure(error: unknown, signal: AbortSignal): Failure {
  if (signal.aborted) return { code: 'interrupted', message: 'Interrupted.', remedy: '' };
  if (error instanceof PatchPilotError) return { code: error.code, message: error.message, remedy: error.remedy };
  if (error instanceof CommanderError)
    return { code: 'usage', message: error.message, remedy: 'Add --help to see the usage.' };
  const stack = error instanceof Error ? error.stack : '';
  return {
    code: 'internal',
    message: messageOf(error),
    remedy: `This is a bug in PatchPilot; please report it.\n${stack}`,
  };
}
