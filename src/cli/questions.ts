import { createInterface, type Interface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Terminal } from './terminal.js';

/** Pasted lines follow each other more closely than anyone types. */
const PASTE_GAP_MS = 50;

export const isYes = (answer: string | null) => /^y(es)?$/i.test(answer?.trim() ?? '');

/**
 * Asks on standard error, and takes one line of standard input for each answer, so that several can be piped in. The
 * terminal stays in its ordinary mode: it edits the line itself, and Ctrl+C is a signal.
 */
export class Questions {
  private reading: { reader: Interface; answers: AsyncIterator<string> } | undefined;
  /** A read that was begun, and whose line nobody has taken yet. */
  private pending: Promise<string | null> | undefined;

  constructor(private readonly terminal: Terminal) {}

  /** `null` once the input is closed. Throws on Ctrl+C. */
  async ask(question: string): Promise<string | null> {
    const { stdin, stderr, signal } = this.terminal;
    signal.throwIfAborted();
    if (!this.reading && (stdin.readableEnded || stdin.destroyed)) return null;
    stderr.write(question);
    const answer = await this.peek();
    this.pending = undefined;
    if (answer === null || !stdin.isTTY) stderr.write('\n');
    signal.throwIfAborted();
    return answer;
  }

  /** One typed line, or all the lines of a paste, which must not be taken for the answers to later questions. */
  async askForLines(question: string): Promise<string[]> {
    const answers: string[] = [];
    let line = await this.ask(question);
    while (line !== null) {
      answers.push(line);
      line = await Promise.race([this.peek(), sleep(PASTE_GAP_MS, null)]);
      if (line !== null) this.pending = undefined;
    }
    return answers;
  }

  /** An open input would keep the process alive. */
  close(): void {
    if (!this.reading) return;
    this.reading.reader.close();
    this.terminal.stdin.destroy();
  }

  private peek(): Promise<string | null> {
    this.reading ??= this.startReading();
    this.pending ??= this.reading.answers.next().then(
      ({ done, value }) => (done ? null : value),
      () => null,
    );
    return this.pending;
  }

  private startReading() {
    const { stdin, signal } = this.terminal;
    const reader = createInterface({ input: stdin, terminal: false, crlfDelay: Number.POSITIVE_INFINITY, signal });
    return { reader, answers: reader[Symbol.asyncIterator]() };
  }
}
