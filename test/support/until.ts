import { setTimeout as sleep } from 'node:timers/promises';

/** Waits for something that another process or timer brings about. The test's own limit ends a wait in vain. */
export async function until(condition: () => unknown): Promise<void> {
  while (!(await condition())) await sleep(20, undefined, { ref: false });
}
