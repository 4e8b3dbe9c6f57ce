import { type Database, openDatabase } from '../adapters/store/database.js';
import { countUnfinishedJobs } from '../adapters/store/jobs.js';
import type { AppSettings } from './app-settings.js';
import { handleJob } from './github-job.js';
import { chooseModel } from './model.js';
import { type Queue, startQueue } from './queue.js';
import type { Services } from './services.js';

const VACUUM_INTERVAL_MS = 3600_000;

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
export async function openService(services: Services, app: AppSettings): Promise<Service> {
  const { settings, log } = services;
  const model = await chooseModel(settings.env);
  if (!model) log.warn('No model key is set, so only diffs quoted in an issue are tried.');
  const database = await openDatabase({ home: settings.home, url: app.databaseUrl });
  const queue = await startQueue(database, log);

  // The embedded database has no background process to do this.
  const vacuum = () => database.sql.exec('VACUUM').catch((err) => log.warn({ err }, 'VACUUM failed.'));
  const vacuumTimer = database.kind === 'embedded' ? setInterval(vacuum, VACUUM_INTERVAL_MS) : undefined;
  return {
    database,
    add: queue.add,
    backlog: () => countUnfinishedJobs(database),
    work: () =>
      queue.work(app.concurrency, (job, signal) => handleJob({ ...services, app, database, model }, job, signal)),
    async stop() {
      clearInterval(vacuumTimer);
      await queue.stop();
      await database.close();
    },
  };
}
