import type { Patch } from '../core/patch.js';
import type { EditApprover } from '../core/ports/publisher.js';
import type { Attendant } from '../runtime/runs/hand-over.js';
import { type FinishedRun, resultOf } from '../runtime/runs/run-result.js';
import { paintDiff, painterFor } from './colour.js';
import { lines } from './plain.js';
import { isYes, Questions } from './questions.js';
import { RunDisplay } from './run-display.js';
import { describeEnding, isSuccess } from './run-ending.js';
import { EXIT, type Output, type Terminal } from './terminal.js';

export interface AttendFlags {
  yes?: boolean;
  commit?: boolean;
  approveEdits?: boolean;
  json?: boolean;
}

export interface Attendance<Run extends FinishedRun> {
  /** Does the run. Whatever it prints goes through this terminal, which keeps the live display whole. */
  start(attendant: Attendant, terminal: Terminal): Promise<Run>;
  /** Runs after the ending is printed, and gives further fields for `--json`. */
  finish?(run: Run): object | Promise<object>;
  /** If the command has asked something already, since standard input has one reader. */
  questions?: Questions;
}

/** All that the command line does around a run: progress, diffs, questions, the ending and `--json`. Gives the exit status. */
export async function attendRun<Run extends FinishedRun>(
  flags: AttendFlags,
  terminal: Terminal,
  { start, finish, questions = new Questions(terminal) }: Attendance<Run>,
): Promise<number> {
  const display = new RunDisplay(terminal);
  const run = await start(attendantAt(display, questions, flags), display.terminal).finally(() => {
    display.close();
    questions.close();
  });

  const output = flags.json ? terminal.stderr : terminal.stdout;
  output.write(
    describeEnding(run, { elapsedMs: display.elapsedMs, cwd: terminal.cwd }, painterFor(output, terminal.env)),
  );
  const more = await finish?.(run);
  if (flags.json) terminal.stdout.write(`${JSON.stringify({ ...resultOf(run), ...more }, null, 2)}\n`);
  const { ending } = run.state;
  if (ending.outcome === 'cancelled') return EXIT.interrupted;
  return isSuccess(ending) ? EXIT.success : EXIT.failure;
}

function attendantAt(display: RunDisplay, questions: Questions, flags: AttendFlags): Attendant {
  const { stdout, stderr, env, signal } = display.terminal;
  const showOn = (output: Output, patch: Patch) => output.write(`\n${paintDiff(patch, painterFor(output, env))}\n`);

  const approveEdit: EditApprover = (edit) =>
    display.whileAsking(async () => {
      showOn(stderr, edit);
      const answer = await questions.ask('Make this edit? Other words refuse it, and go to the model. [y/N] ');
      return isYes(answer)
        ? { kind: 'approved' }
        : { kind: 'refused', words: answer?.trim().replace(/^no?$/i, '') ?? '' };
    });

  return {
    signal,
    onEvent: (event, state) => display.onEvent(event, state),
    tell: (message) => stderr.write(lines(message)),
    show(patch) {
      display.settle();
      showOn(flags.json ? stderr : stdout, patch);
    },
    hasApproved: flags.yes,
    async approve() {
      display.showProof();
      const question = `Write this fix to the folder${flags.commit ? ', and commit it' : ''}? [y/N] `;
      return isYes(await display.whileAsking(() => questions.ask(question)));
    },
    approveEdit: flags.approveEdits ? approveEdit : undefined,
  };
}
