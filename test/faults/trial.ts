import { setTimeout as sleep } from 'node:timers/promises';
import { startGitHub } from '../support/github/index.js';
import { startModelServer } from '../support/model-server.js';
import { POSTGRES_PASSWORD, type Postgres, startPostgres } from '../support/postgres.js';
import { answer, Cases, countRepeats } from './cases.js';
import { type Cluster, planCluster } from './cluster.js';
import { RunWatch } from './run-watch.js';

/** Issues that are open and unanswered at once: more than there are slots, so that some always wait. */
const BACKLOG = 8;
/** It only has to catch a hang. The longest wait that is in order is a minute, for a webhook to be recovered. */
const STALL_MS = 150_000;
const RESUME_LIMIT_MS = 120_000;

export type Blow = 'kill-worker' | 'freeze-worker' | 'kill-server' | 'restart-postgres';

export interface TrialPlan {
  /** The built command line, and an empty folder. */
  program: string;
  folder: string;
  database: 'embedded' | 'postgres';
  issues: number;
  /** Dealt at even distances. On the embedded database the server is the only worker. */
  blows: readonly Blow[];
  seed: number;
  settings: NodeJS.ProcessEnv;
}

/** Works off issues on real processes while things break. Whatever then is not as it should be is in `problems`. */
export async function runTrial(plan: TrialPlan) {
  const began = performance.now();
  const github = await startGitHub();
  const model = await startModelServer(answer);
  const postgres = plan.database === 'postgres' ? await startPostgres() : undefined;
  const watch = new RunWatch();
  const problems: string[] = [];
  let cluster: Cluster | undefined;
  try {
    cluster = await planCluster({
      ...plan,
      github,
      settings: {
        DATABASE_URL: await postgres?.newDatabase(),
        PATCHPILOT_PROVIDER: 'compatible',
        PATCHPILOT_MODEL: 'scripted',
        PATCHPILOT_BASE_URL: model.baseUrl('compatible'),
        PATCHPILOT_MUTATION_BUDGET: '0',
        ...plan.settings,
      },
      onLine: (line, from) => watch.read(line, from),
      onUnaskedExit: (words) => problems.push(words),
    });
    const cases = await Cases.on(github, plan.issues);
    github.failAtRandom({ seed: plan.seed, share: 0.1 });
    await Promise.all(cluster.processes.map((process) => process.start()));
    const trial = new Trial({ cluster, cases, watch, postgres });
    await trial.run(plan).catch((error) => problems.push(error.message));

    const repeatedModelCalls = countRepeats(model.requests);
    problems.push(...cases.problems(), ...(await trial.end()));
    // An interruption can cost the one call that was under way.
    if (repeatedModelCalls > watch.resumedAfterMs.length)
      problems.push(`${repeatedModelCalls} model calls were repeated.`);
    const figures = {
      issues: cases.countAnswered(),
      blows: trial.blowsDealt,
      githubCalls: github.requests.length,
      githubFaults: github.requests.filter(({ status }) => status >= 500 || status === 429).length,
      missedWebhooks: github.deliveries.filter(({ status }) => status !== 200).length,
      interruptedRuns: watch.resumedAfterMs.length,
      longestResumeSeconds: Math.round(Math.max(0, ...watch.resumedAfterMs) / 1000),
      modelCalls: model.requests.length,
      repeatedModelCalls,
      seconds: Math.round((performance.now() - began) / 1000),
    };
    return { problems, figures, log: watch.lines };
  } finally {
    await Promise.all(cluster?.processes.map((process) => process.end('SIGKILL')) ?? []);
    await Promise.all([postgres?.stop(), model.stop(), github.stop()]);
  }
}

class Trial {
  blowsDealt = 0;

  constructor(private readonly parts: { cluster: Cluster; cases: Cases; watch: RunWatch; postgres?: Postgres }) {}

  async run({ blows, seed }: TrialPlan): Promise<void> {
    const { cluster, cases, watch } = this.parts;
    // The last issue is kept back until every blow is dealt, since each needs a run to hit.
    const feed = async (keptBack: number) => {
      const isWanted = cases.opened.length < Math.min(cases.countAnswered() + BACKLOG, cases.total - keptBack);
      if (isWanted || cases.opened.length === cases.countAnswered()) await cases.openNext();
    };
    for (const [index, blow] of blows.entries()) {
      const dueAt = Math.floor((index * (cases.total - 1)) / (blows.length + 1));
      const isDue = () => cases.countAnswered() >= dueAt && watch.busyProcess();
      await this.#until(`a run for ${blow} to hit`, async () => {
        await feed(1);
        return isDue() || cases.countAnswered() === cases.total;
      });
      // Scatters the blows over the steps of a run.
      await sleep(((seed + index) * 619) % 1500);
      await this.#deal(blow);
      this.blowsDealt++;
    }
    await this.#until('every issue to be answered', async () => {
      await feed(0);
      return cases.countAnswered() === cases.total;
    });
    await this.#until('the queue to empty', async () => {
      const { waiting, running } = await cluster.status();
      return waiting + running === 0;
    });
    await this.#until('the sweep', async () => (await cluster.leftovers()).length === 0, 1000);
  }

  /** Stops the processes. Returns what is wrong with them, and with what they leave. */
  async end(): Promise<string[]> {
    const { cluster, watch } = this.parts;
    const { setAside } = await cluster.status();
    const statuses = await Promise.all(cluster.processes.map((process) => process.end('SIGTERM')));
    return [
      ...(await cluster.leftovers()).map((name) => `${name} was left behind.`),
      setAside > 0 && `${setAside} jobs were set aside.`,
      statuses.some((status) => status !== 0) && `SIGTERM gave the exit statuses ${statuses}.`,
      watch.resumedAfterMs.some((ms) => ms > RESUME_LIMIT_MS) && 'A run took more than two minutes to resume.',
      watch.lines.some((line) => line.includes(POSTGRES_PASSWORD)) && "The database's password was logged.",
    ].filter((problem) => problem !== false);
  }

  async #deal(blow: Blow): Promise<void> {
    const { cluster, cases, watch, postgres } = this.parts;
    if (blow === 'restart-postgres') return postgres?.restart({ mode: 'immediate', whileDown: () => sleep(1000) });
    const victim = (blow !== 'kill-server' && watch.busyProcess()) || cluster.serve;
    if (blow === 'freeze-worker') {
      return victim.frozenWhile(async () => {
        watch.interrupt(victim);
        await this.#until("a frozen worker's runs to resume", () => watch.haveAllResumed());
      });
    }
    await victim.end('SIGKILL');
    watch.interrupt(victim);
    if (victim === cluster.serve) await cases.openNext();
    await victim.start();
  }

  /** Gives up when no issue has been answered for a long time. */
  async #until(what: string, condition: () => unknown, pauseMs = 100): Promise<void> {
    const { cases } = this.parts;
    let last = { answered: cases.countAnswered(), at: performance.now() };
    while (!(await condition())) {
      if (cases.countAnswered() > last.answered) last = { answered: cases.countAnswered(), at: performance.now() };
      if (performance.now() - last.at > STALL_MS) throw new Error(`Waited in vain for ${what}.`);
      await sleep(pauseMs);
    }
  }
}
