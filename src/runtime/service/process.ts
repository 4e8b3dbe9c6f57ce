import { type Database, openDatabase } from '../../adapters/store/database.js';
import { isDeliveryStored } from '../../adapters/store/stored-deliveries.js';
import { every } from '../queue/periodic.js';
import type { Services } from '../services.js';
import { readDatabaseUrl, type WorkerSettings } from '../settings/app-settings.js';
import { enforceRetention, readRetentionDays } from './retention.js';
import { startSpanExport } from './span-export.js';
import type { Teardown } from './teardown.js';
import { openService, type Service } from './worker.js';

/** The embedded database has no background process to do this, and the queue rewrites a few rows every second. */
const VACUUM_INTERVAL_MS = 600_000;

export interface ServiceProcess extends Omit<Service, 'stop'> {
  isStored(delivery: string): Promise<boolean>;
}

/** What `serve` and `worker` both start: spans, the database with its queue, and retention. No job is taken yet. */
export async function openProcess(
  services: Services,
  app: WorkerSettings,
  teardown: Teardown,
): Promise<ServiceProcess> {
  const { log, settings } = services;
  const days = readRetentionDays(settings.env);
  const spans = await startSpanExport(settings.env, log);
  if (spans) teardown.add(spans.stop);
  const service = await openService({ ...services, tracer: spans?.tracer }, app);
  teardown.add(service.stop);
  const { database } = service;
  keepUp(services, database, days, teardown);
  return { ...service, isStored: (delivery) => isDeliveryStored(database, delivery) };
}

/** For a server that has no App, and so no queue. */
export async function openDatabaseAlone(services: Services, teardown: Teardown): Promise<Database> {
  const { env, home } = services.settings;
  const days = readRetentionDays(env);
  const database = await openDatabase({ home, url: readDatabaseUrl(env) });
  teardown.add(database.close);
  keepUp(services, database, days, teardown);
  return database;
}

function keepUp({ log, settings }: Services, database: Database, days: number | null, teardown: Teardown): void {
  const vacuum = () => database.sql.exec('VACUUM ANALYZE').catch((err) => log.warn({ err }, 'VACUUM failed.'));
  if (database.kind === 'embedded') teardown.add(every(VACUUM_INTERVAL_MS, vacuum));
  if (days) teardown.loop((signal) => enforceRetention({ database, home: settings.home, days, log, signal }));
}
