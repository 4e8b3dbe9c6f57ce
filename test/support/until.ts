import { setTimeout as sleep } from 'node:timers/promises';

/** Waits for something that another process or timer brings about. Throws after two minutes. */
export async function until(condition: () => unknown): Promise<void> {
  const deadline = performance.now() + 120_000;
  while (!(await condition())) {
    if (performance.now() > deadline) throw new Error(`This never came true: ${condition}`);
    await sleep(25);
  }
}
