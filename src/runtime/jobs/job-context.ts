import type { Logger } from 'pino';
import { type AppCredentials, type RepositoryClient, repositoryClient } from '../../adapters/github/client.js';
import type { IssueThread } from '../../adapters/github/issue-thread.js';
import type { OwnPullRequest } from '../../adapters/github/own-pull-request.js';
import type { Database } from '../../adapters/store/database.js';
import { databaseStore } from '../../adapters/store/database-store.js';
import type { JobHistory } from '../../adapters/store/jobs.js';
import type { Model } from '../../core/ports/model.js';
import { type RunState, replay } from '../../core/run-state.js';
import type { HeldJob, RunningJob } from '../queue/job.js';
import type { Services } from '../services.js';

export interface Worker extends Services {
  app: AppCredentials;
  database: Database;
  model: Model | null;
}

/** The worker, with what belongs to one job. */
export interface JobContext<Job extends HeldJob = HeldJob> extends Worker {
  job: Job;
  log: Logger;
  /** It writes only while this worker holds the job. */
  client: RepositoryClient;
}

export interface RunContext extends JobContext<RunningJob> {
  /** The bot's own pull request, if the job is about one. */
  pull: OwnPullRequest | null;
  /** Where the job was asked for, and is answered. */
  thread: IssueThread;
  /** Ends the work, when the job is lost or cancelled. `client` outlives a cancellation, which is still to be told. */
  signal: AbortSignal;
}

export function contextOf<Job extends HeldJob>(worker: Worker, job: Job, maxWaitMs?: number): JobContext<Job> {
  const { repository, issue } = job.trigger;
  return {
    ...worker,
    job,
    log: worker.log.child({ job: job.id, issue: `${repository.owner}/${repository.name}#${issue.number}` }),
    client: repositoryClient(worker.app, repository, job.signal, { beforeWrite: () => job.confirm(), maxWaitMs }),
  };
}

/** The run before this job's, in its line. */
export async function parentOf({ database }: RunContext, { parentRun }: JobHistory): Promise<RunState | null> {
  return parentRun === null ? null : replay(await databaseStore(database, parentRun).read());
}
