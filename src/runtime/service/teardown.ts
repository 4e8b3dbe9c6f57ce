/** What a process has started, to be stopped in the opposite order. */
export class Teardown {
  readonly #steps: (() => unknown)[] = [];

  /** Returns what `start` does, with a `stop`. If it fails halfway, what it had started is stopped at once. */
  static async around<T>(start: (teardown: Teardown) => Promise<T>): Promise<T & { stop(): Promise<void> }> {
    const teardown = new Teardown();
    try {
      return { ...(await start(teardown)), stop: () => teardown.#run() };
    } catch (error) {
      await teardown.#run();
      throw error;
    }
  }

  add(step: () => unknown): void {
    this.#steps.push(step);
  }

  /** Starts a loop that goes on until its signal fires, and never rejects. */
  loop(run: (signal: AbortSignal) => Promise<void>): void {
    const stopping = new AbortController();
    const ended = run(stopping.signal);
    this.add(() => {
      stopping.abort();
      return ended;
    });
  }

  /** A step that fails keeps no other from its turn. */
  async #run(): Promise<void> {
    const step = this.#steps.pop();
    if (!step) return;
    try {
      await step();
    } finally {
      await this.#run();
    }
  }
}
