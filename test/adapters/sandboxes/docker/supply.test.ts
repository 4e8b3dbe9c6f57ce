import { setImmediate as turn } from 'node:timers/promises';
import { expect, it } from '@jest/globals';
import { supplyOf } from '../../../../src/adapters/sandboxes/docker/supply.js';
import { sandboxLost } from '../../../../src/adapters/sandboxes/lifetime.js';
import { PatchPilotError } from '../../../../src/core/errors.js';
import type { Sandbox } from '../../../../src/core/ports/sandbox.js';

const lifetime = () => new AbortController().signal;

/** Each container's removal lasts until the test ends it. */
function fakeSupply(failure?: Error) {
  const containers: { signal: AbortSignal; isLost: boolean; endRemoval?: () => void }[] = [];
  const supply = supplyOf(async (signal) => {
    const container: (typeof containers)[number] = { signal, isLost: false };
    const path = String(containers.push(container));
    if (failure) throw failure;
    const close = () => new Promise<void>((endRemoval) => Object.assign(container, { endRemoval }));
    const assertPresent = () => {
      if (container.isLost) throw sandboxLost();
    };
    return { sandbox: { workspace: { path }, close } as Sandbox, assertPresent };
  });
  return { supply, containers };
}

it('keeps one spare, and never hands out a container twice', async () => {
  const { supply, containers } = fakeSupply();
  expect(containers).toHaveLength(1);
  const taken = await Promise.all([supply.take(lifetime()), supply.take(lifetime())]);
  expect(taken.map(({ workspace }) => workspace.path)).toEqual(['1', '2']);
  expect(containers).toHaveLength(3);
});

it('closes at once, and drains when the used container and the spare have both gone', async () => {
  const { supply, containers } = fakeSupply();
  await (await supply.take(lifetime())).close();
  let isDrained = false;
  const draining = supply.drain().then(() => (isDrained = true));
  await turn();
  expect(containers.map(({ endRemoval }) => Boolean(endRemoval))).toEqual([true, true]);

  containers[1]?.endRemoval?.();
  await turn();
  expect(isDrained).toBe(false);
  containers[0]?.endRemoval?.();
  await draining;
});

it('replaces a spare that was lost while it waited', async () => {
  const { supply, containers } = fakeSupply();
  for (const container of containers) container.isLost = true;
  expect((await supply.take(lifetime())).workspace.path).toBe('2');
  expect(containers[0]?.endRemoval).toBeDefined();
});

it('reports a service that failed ahead, and does not wait for it to fail again', async () => {
  const failure = new PatchPilotError('service_failed', 'Broken.', 'Mend it.');
  const { supply, containers } = fakeSupply(failure);
  await turn();
  await expect(supply.take(lifetime())).rejects.toBe(failure);
  expect(containers).toHaveLength(1);
  await supply.drain();
});

it("passes a sandbox's end to its own container only", async () => {
  const { supply, containers } = fakeSupply();
  const controller = new AbortController();
  await supply.take(controller.signal);
  controller.abort('cancelled');
  expect(containers.map(({ signal }) => signal.reason)).toEqual(['cancelled', undefined]);
});
