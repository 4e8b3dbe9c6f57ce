import { type Database, openDatabase } from '../../adapters/store/database.js';
import { countUnfinishedJobs } from '../../adapters/store/jobs.js';
import { patientDatabase } from '../../adapters/store/outages.js';
import { jobHandlers } from '../jobs/github-job.js';
import { chooseModel, warningOnPrice } from '../model.js';
import { every } from '../queue/periodic.js';
import { Queue } from '../queue/queue.js';
import type { Services } from '../services.js';
import type { WorkerSettings } from '../settings/app-settings.js';
import { sweepUp } from './sweep.js';

export interface Service extends Pick<Queue, 'add'> {
  database: Database;
  /** Jobs that wait or are under way. */
  backlog(): Promise<number>;
  /** Starts to take jobs: for intake always, and for as many runs at once as `app.concurrency` says. */
  work(): Promise<void>;
  /** Hands back the jobs under way, and closes the database. */
  stop(): Promise<void>;
}

/** Opens the database and its queue. */
export async function openService(services: Services, app: WorkerSettings): Promise<Service> {
  const { settings, log } = services;
  const model = await chooseModel(settings.env);
  if (!model && app.concurrency > 0) log.warn('No model key is set, so only quoted diffs and small edits are tried.');
  const warning = warningOnPrice(model, settings);
  if (warning) log.warn(warning);
  const database = await openDatabase({ home: settings.home, url: app.databaseUrl });
  const queue = await Queue.open(database, app, log).catch(async (error) => {
    await database.close();
    throw error;
  });

  const chores: (() => Promise<void>)[] = [];
  return {
    database,
    add: (delivery, trigger) => queue.add(delivery, trigger),
    backlog: () => countUnfinishedJobs(database),
    async work() {
      await queue.work(jobHandlers({ ...services, app, database: patientDatabase(database), model }));
      if (app.concurrency > 0)
        chores.push(every(1000 * app.workerTimeoutSeconds, () => sweepUp(services, database), 0));
    },
    async stop() {
      await Promise.all([queue.stop(), ...chores.map((stop) => stop())]);
      await database.close();
    },
  };
}
