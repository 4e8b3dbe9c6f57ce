import { writeFile } from 'node:fs/promises';
import { renderDiff } from '../core/diff.js';
import type { Model } from '../core/ports/model.js';
import { fullName } from '../runtime/github/github-address.js';
import { needsMending } from '../runtime/github/pull-failures.js';
import { type Mending, mendPullRequest } from '../runtime/github/pull-mending.js';
import type { Review } from '../runtime/github/pull-review.js';
import { resultOf } from '../runtime/runs/run-result.js';
import type { TracedRun } from '../runtime/runs/traced-run.js';
import { verdictOf } from '../runtime/runs/verify-patch.js';
import type { Services } from '../runtime/services.js';
import { paintDiff, painterFor } from './colour.js';
import type { SettingFlags } from './open-services.js';
import { lines } from './plain.js';
import { isYes, Questions } from './questions.js';
import { RunDisplay } from './run-display.js';
import { describeEnding, isSuccess } from './run-ending.js';
import { EXIT, type Terminal } from './terminal.js';

const NOTHING_FAILS = 'No check fails, so there is nothing to mend.';
const NAME_THE_CHECK = 'If another command fails, name it with --test-command.';

export interface MendFlags extends SettingFlags {
  testCommand?: string;
  hint?: string;
  yes?: boolean;
  patchFile?: string;
  json?: boolean;
}

interface Subject {
  review: Review;
  proof: TracedRun;
  services: Services;
  model: Model | null;
}

/** Mends a pull request in front of the user. Gives the exit status, and the fields that `--json` gains. */
export async function attendMending(subject: Subject, flags: MendFlags, terminal: Terminal) {
  const { review, proof } = subject;
  const output = flags.json ? terminal.stderr : terminal.stdout;
  if (flags.testCommand === undefined && !needsMending(review, verdictOf(proof.state))) {
    output.write(lines(`\n${NOTHING_FAILS}`, NAME_THE_CHECK));
    const nothing = { outcome: 'no_change', reason: NOTHING_FAILS, remedy: NAME_THE_CHECK, patch: null };
    return { status: EXIT.success, result: { ...resultOf(proof), ...nothing, hypotheses: [], pushed: null } };
  }

  terminal.stderr.write('\n');
  const display = new RunDisplay(terminal);
  const questions = new Questions(terminal);
  const run = await mend(subject, flags, display, questions).finally(() => {
    display.close();
    questions.close();
  });
  const { ending, publication } = run.state;
  output.write(
    describeEnding(run, { elapsedMs: display.elapsedMs, cwd: terminal.cwd }, painterFor(output, terminal.env)),
  );
  output.write(lines(run.obstacle && `Nothing was pushed. ${run.obstacle}`));

  const pushed = publication?.kind === 'pull_request' ? publication.commit : null;
  const isDone = isSuccess(ending) && !(flags.yes && run.obstacle);
  const status = ending.outcome === 'cancelled' ? EXIT.interrupted : isDone ? EXIT.success : EXIT.failure;
  return { status, result: { ...resultOf(run), ...(run.obstacle && { remedy: run.obstacle }), pushed } };
}

async function mend(subject: Subject, flags: MendFlags, display: RunDisplay, questions: Questions): Promise<Mending> {
  const { review, proof, services, model } = subject;
  const { cwd, env, stdout, stderr, signal } = display.terminal;
  const output = flags.json ? stderr : stdout;
  const { home, branch } = review.pull;
  const run = await mendPullRequest(services, {
    review,
    proof: proof.state,
    folder: cwd,
    model,
    givenCheck: flags.testCommand,
    hint: flags.hint,
    signal,
    onEvent: (event, state) => display.onEvent(event, state),
    async approve(patch, obstacle) {
      if (flags.patchFile) await writeFile(flags.patchFile, renderDiff(patch));
      display.settle();
      output.write(`\n${paintDiff(patch, painterFor(output, env))}\n`);
      if (flags.yes || obstacle || !home) return flags.yes ?? false;
      display.showProof();
      const question = lines(`Push this commit to ${branch} of ${fullName(home)}? [y/N]`).replace('\n', ' ');
      return isYes(await display.whileAsking(() => questions.ask(question)));
    },
  });
  if (run.state.ending.outcome !== 'no_change') return run;
  // The engine's remedy is for a user who has named the check, and who has an issue to write a test from.
  const remedy =
    review.failures.length > 0 ? `What fails on GitHub does not fail here. ${NAME_THE_CHECK}` : NAME_THE_CHECK;
  return { ...run, state: { ...run.state, ending: { ...run.state.ending, remedy } } };
}
