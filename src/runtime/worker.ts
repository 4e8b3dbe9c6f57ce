import { openDatabase } from '../adapters/store/database.js';
import { countUnfinishedJobs } from '../adapters/store/jobs.js';
import type { AppSettings } from './app-settings.js';
import { handleJob } from './github-job.js';
import { chooseModel } from './model.js';
import { type Queue, startQueue } from './queue.js';
import type { Services } from './services.js';

const VACUUM_INTERVAL_MS = 3600_000;

export interface RunningWorker extends Pick<Queue, 'add' | 'stop'> {
  /** Jobs that wait or are under way. */
  backlog(): Promise<number>;
}

/** Opens the database and its queue, and works on the jobs in it until stopped. */
export async function startWorker(services: Services, app: AppSettings): Promise<RunningWorker> {
  const { settings, log } = services;
  const model = await chooseModel(settings.env);
  if (!model) log.warn('No model key is set, so only diffs quoted in an issue are tried.');
  const database = await openDatabase(settings.home);
  const queue = await startQueue(database, log);
  await queue.work(app.concurrency, (job, signal) => handleJob({ ...services, app, database, model }, job, signal));

  // The embedded database has no background process to do this.
  const vacuum = () => database.sql.exec('VACUUM').catch((err) => log.warn({ err }, 'VACUUM failed.'));
  const vacuumTimer = setInterval(vacuum, VACUUM_INTERVAL_MS);
  return {
    add: queue.add,
    backlog: () => countUnfinishedJobs(database),
    async stop() {
      clearInterval(vacuumTimer);
      await queue.stop();
      await database.close();
    },
  };
}
