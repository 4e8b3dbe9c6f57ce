import type { ServiceProcess } from './processes.js';

/** Follows the runs through the processes' logs, to know whom to hit and how long the others take to step in. */
export class RunWatch {
  readonly lines: string[] = [];
  /** For each run that was interrupted and has resumed. */
  readonly resumedAfterMs: number[] = [];
  readonly #holders = new Map<string, ServiceProcess>();
  readonly #interruptedAt = new Map<string, number>();

  read(line: string, from: ServiceProcess): void {
    this.lines.push(line);
    const job = /"job":"([\w-]+)"/.exec(line)?.[1];
    const [isWorking, hasEnded] = [line.includes('Working on the run.'), line.includes('The run has ended.')];
    if (!job || !(isWorking || hasEnded)) return;
    const since = this.#interruptedAt.get(job);
    if (since !== undefined) this.resumedAfterMs.push(performance.now() - since);
    this.#interruptedAt.delete(job);
    if (isWorking) this.#holders.set(job, from);
    else this.#holders.delete(job);
  }

  /** The process that began a run last, if that is still under way. */
  busyProcess(): ServiceProcess | undefined {
    return [...this.#holders.values()].at(-1);
  }

  interrupt(victim: ServiceProcess): void {
    for (const [job, holder] of this.#holders) {
      if (holder !== victim) continue;
      this.#holders.delete(job);
      this.#interruptedAt.set(job, performance.now());
    }
  }

  haveAllResumed(): boolean {
    return this.#interruptedAt.size === 0;
  }
}
