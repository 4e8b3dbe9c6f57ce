import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Database } from '../../adapters/store/database.js';
import { deleteSummaries, saveSummaries, statusesIn } from '../../adapters/store/run-summaries.js';
import type { RunSummary } from '../../core/run-summary.js';
import { isOwned } from '../runs/trace.js';
import { statLog, TRACE_NAME, type Trace } from './traces.js';

const BATCH = 50;
/** These are looked at every time, since the command line may resume one. An older one catches up when it is opened. */
const LATEST = 10;
/** A file system's clock may give two changes the same time. */
const SETTLING_MS = 2000;

/** Keeps the list equal to one folder of traces, at a cost that does not grow with their number. */
export class TraceIndex {
  /** For each trace, how its log stood when it was last read. */
  #stamps: Map<string, string> | undefined;
  #changedAt = Number.NaN;
  #latest: string[] = [];
  #unread: string[] = [];
  readonly #running = new Set<string>();

  constructor(
    private readonly database: Database,
    readonly folder: string,
    private readonly read: (path: string) => Promise<Trace | null>,
  ) {}

  /** Reads what has changed, and a batch of what is new. Returns the size of that batch. */
  async catchUp(): Promise<number> {
    this.#stamps ??= await this.#listed();
    const stamps = this.#stamps;
    await this.#noticeChanges(stamps);
    const batch = this.#unread.slice(-BATCH);
    const due = [...new Set([...this.#latest, ...this.#running, ...batch])];
    const now = await Promise.all(due.map(async (id) => ({ id, stamp: await stampOf(join(this.folder, id)) })));
    const changed = now.filter(({ id, stamp }) => stamps.get(id) !== stamp);
    const traces = await Promise.all(changed.map(({ id }) => this.read(join(this.folder, id))));
    await this.save(traces.flatMap((trace) => trace?.summary ?? []));
    for (const { id, stamp } of changed) stamps.set(id, stamp);
    this.#unread.length -= batch.length;
    return batch.length;
  }

  async save(summaries: readonly RunSummary[]): Promise<void> {
    const place = { traces: this.folder, repositoryId: null, openedPullRequest: false };
    await saveSummaries(
      this.database,
      summaries.map((summary) => ({ ...summary, ...place })),
    );
    for (const { id, status } of summaries) this.#running[status === 'running' ? 'add' : 'delete'](id);
  }

  async #listed(): Promise<Map<string, string>> {
    const statuses = await statusesIn(this.database, this.folder);
    for (const [id, status] of statuses) if (status === 'running') this.#running.add(id);
    return new Map([...statuses.keys()].map((id) => [id, '']));
  }

  async #noticeChanges(stamps: Map<string, string>): Promise<void> {
    const changedAt = (await stat(this.folder).catch(() => null))?.mtimeMs ?? 0;
    if (changedAt === this.#changedAt) return;
    const isSettled = Math.abs(Date.now() - changedAt) > SETTLING_MS;
    const names = (await readdir(this.folder).catch(() => [])).filter((name) => TRACE_NAME.test(name)).sort();
    const present = new Set(names);
    const gone = [...stamps.keys()].filter((id) => !present.has(id));
    await deleteSummaries(this.database, this.folder, gone);
    for (const id of gone) {
      stamps.delete(id);
      this.#running.delete(id);
    }
    this.#latest = names.slice(-LATEST);
    this.#unread = names.filter((name) => !stamps.has(name));
    this.#changedAt = isSettled ? changedAt : Number.NaN;
  }
}

async function stampOf(trace: string): Promise<string> {
  return `${(await statLog(trace))?.size} ${isOwned(trace)}`;
}
