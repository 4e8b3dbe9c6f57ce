import type { IssueThread } from '../../adapters/github/issue-thread.js';
import { failedHypotheses } from '../../core/findings.js';
import type { RunState } from '../../core/run-state.js';
import { hypothesisComment } from '../../report/hypothesis.js';
import { statusComment } from '../../report/status.js';

/** GitHub allows an App 500 writes an hour. */
const QUIET_MS = 10_000;

/** Keeps the issue's comments in step with a run, without ever holding the run up. */
export class IssueReporter {
  private latest?: RunState;
  private posting: Promise<void> = Promise.resolve();
  private quietTimer?: NodeJS.Timeout;

  constructor(
    private readonly thread: IssueThread,
    private readonly onError: (error: unknown) => void,
  ) {}

  /** A comment that fails here is made good by a later one. */
  update(state: RunState): void {
    // A reviewer has seen the reaction, and wants to hear the answer rather than the progress.
    if (state.started.task.revision) return;
    // Until then, the first comment may yet be the questions to the reporter, and only a new comment notifies them.
    if (!state.prepared && state.step !== 'prepare') return;
    this.latest = state;
    if (!this.quietTimer) this.postLatest();
  }

  async stop(): Promise<void> {
    this.latest = undefined;
    clearTimeout(this.quietTimer);
    await this.posting;
  }

  private postLatest(): void {
    const state = this.latest;
    this.latest = undefined;
    this.quietTimer = state && setTimeout(() => this.postLatest(), QUIET_MS);
    if (state) this.posting = this.posting.then(() => postRunComments(this.thread, state)).catch(this.onError);
  }
}

/** The status, and a comment for each failed hypothesis. */
export async function postRunComments(thread: IssueThread, state: RunState): Promise<void> {
  const { run, task } = state.started;
  await thread.upsertComment(`${run}:status`, statusComment(state));
  for (const [index, hypothesis] of failedHypotheses(state).entries()) {
    const text = hypothesisComment(hypothesis, task.earlierHypotheses.length + index + 1);
    await thread.upsertComment(`${run}:candidate-${hypothesis.number}`, text);
  }
}
