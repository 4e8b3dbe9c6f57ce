import { sweepEngine } from '../../adapters/sandboxes/docker/removal.js';
import { sweepFolders } from '../../adapters/sandboxes/host/orphans.js';
import type { Database } from '../../adapters/store/database.js';
import { forgetOldWorkers, marksOfGoneWorkers } from '../../adapters/store/workers.js';
import type { Services } from '../services.js';

/** Removes the folders, containers and images that this service's dead workers left behind. Never throws. */
export async function sweepUp(
  { settings, log }: Pick<Services, 'settings' | 'log'>,
  database: Database,
): Promise<void> {
  const goneMarks = () => marksOfGoneWorkers(database);
  const onError = (err: unknown) => log.warn({ err }, 'What a dead worker left behind could not be removed yet.');
  await sweepFolders(goneMarks, onError).catch(onError);
  if (settings.sandbox === 'docker') await sweepEngine(settings.env, goneMarks, onError).catch(onError);
  await forgetOldWorkers(database).catch(onError);
}
