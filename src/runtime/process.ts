import { isDeliveryStored } from '../adapters/store/stored-deliveries.js';
import type { WorkerSettings } from './app-settings.js';
import { enforceRetention, readRetentionDays } from './retention.js';
import type { Services } from './services.js';
import { startSpanExport } from './span-export.js';
import type { Teardown } from './teardown.js';
import { openService, type Service } from './worker.js';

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
  if (days) teardown.loop((signal) => enforceRetention({ database, home: settings.home, days, log, signal }));
  return { ...service, isStored: (delivery) => isDeliveryStored(database, delivery) };
}
