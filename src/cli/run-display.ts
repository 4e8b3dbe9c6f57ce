import type { RunEvent, Step } from '../core/events.js';
import { provedCandidate } from '../core/findings.js';
import type { RunState } from '../core/run-state.js';
import { count } from '../core/text.js';
import { activityOf, describeDuration, tokensOf } from '../report/progress.js';
import { painterFor } from './colour.js';
import { lines } from './plain.js';
import { describeProof } from './run-ending.js';
import { openingLines, progressLines } from './run-progress.js';
import { openStatusLine, type StatusLine } from './status-line.js';
import type { Terminal } from './terminal.js';

/** These take no time and cost nothing, or end in a question of their own. */
const UNLISTED: readonly Step[] = ['plan', 'submit'];

interface CurrentStep {
  title: string;
  startedAt: number;
  tokensBefore: number;
  isListed: boolean;
  isHeadingShown: boolean;
}

/** A run's progress on standard error: live on a terminal, and plain lines anywhere else. */
export class RunDisplay {
  /** For everything that is written while the run goes on. */
  readonly terminal: Terminal;
  private readonly status: StatusLine | null;
  private readonly startedAt: number;
  private state: RunState | undefined;
  private step: CurrentStep | undefined;
  private waitedMs = 0;

  constructor(
    terminal: Terminal,
    private readonly clock: () => number = Date.now,
  ) {
    const isLive = terminal.stderr.isTTY && terminal.env.TERM !== 'dumb';
    this.status = isLive ? openStatusLine(terminal, (columns) => this.statusText(columns)) : null;
    this.terminal = this.status?.terminal ?? terminal;
    this.startedAt = clock();
  }

  /** Without the time that a person took to answer. */
  get elapsedMs(): number {
    return this.clock() - this.startedAt - this.waitedMs;
  }

  onEvent(event: RunEvent, state: RunState): void {
    const isFirst = !this.state;
    this.state = state;
    if (isFirst) this.write(openingLines(state));
    // A step that follows itself, as the search does to choose among its finds, goes on under its heading.
    const isNewStep = event.type === 'step_started' && activityOf(state) !== this.step?.title;
    if (isNewStep || event.type === 'run_ended') this.endStep(state);
    if (isNewStep) this.beginStep(event.step, state);
    const details = progressLines(event, state);
    if (details && event.type !== 'candidate_proposed') this.showHeading();
    this.write(details);
  }

  async whileAsking<T>(asking: () => Promise<T>): Promise<T> {
    const askedAt = this.clock();
    this.showHeading();
    try {
      return await (this.status ? this.status.hiddenFor(asking) : asking());
    } finally {
      this.waitedMs += this.clock() - askedAt;
    }
  }

  /** Ends the step's account early, so that what is printed next stands apart from it. */
  settle(): void {
    if (this.state && this.step?.isListed) this.endStep(this.state);
  }

  /** For just before a question about the fix: a long diff has pushed its proof off the screen. */
  showProof(): void {
    if (this.state) this.write(describeProof(this.state));
  }

  close(): void {
    this.status?.close();
  }

  private beginStep(step: Step, state: RunState): void {
    const provesAgain = step === 'submit' && provedCandidate(state)?.isProofStale === true;
    this.step = {
      title: provesAgain ? 'Proving the saved fix again' : activityOf(state),
      startedAt: this.elapsedMs,
      tokensBefore: tokensOf(state),
      isListed: provesAgain || !UNLISTED.includes(step),
      isHeadingShown: false,
    };
    if (!this.status) this.showHeading();
  }

  /** On a terminal, the heading waits in the status line until something has to stand under it. */
  private showHeading(suffix = ''): void {
    const { step } = this;
    if (!step?.isListed || step.isHeadingShown) return;
    step.isHeadingShown = true;
    this.write(
      this.status ? `${this.paint('cyan', '●')} ${this.paint('bold', step.title)}${suffix}\n` : lines(step.title),
    );
  }

  private endStep(state: RunState): void {
    const { step } = this;
    if (step?.isListed && this.status) {
      const tokens = tokensOf(state) - step.tokensBefore;
      const figures = [describeDuration(this.elapsedMs - step.startedAt), ...(tokens ? [count(tokens, 'token')] : [])];
      const account = `  ${this.paint('dim', figures.join(', '))}`;
      if (step.isHeadingShown) this.write(`${account}\n`);
      else this.showHeading(account);
    }
    this.step = undefined;
  }

  private statusText(columns: number): string {
    const title = this.terminal.signal.aborted
      ? 'Stopping'
      : (this.step?.title ?? (this.state ? 'Finishing' : 'Getting ready'));
    const tokens = this.state ? tokensOf(this.state) : 0;
    const figures = `  ${describeDuration(this.elapsedMs)}${tokens ? `, ${count(tokens, 'token')}` : ''}`;
    const room = Math.max(columns - figures.length, 8);
    return (title.length > room ? `${title.slice(0, room - 1)}…` : title) + figures;
  }

  private get paint() {
    return painterFor(this.terminal.stderr, this.terminal.env);
  }

  private write(text: string): void {
    if (text) this.terminal.stderr.write(text);
  }
}
