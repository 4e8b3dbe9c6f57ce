import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from '@jest/globals';
import { GREETER, VAGUE, VAGUE_ISSUE } from '../support/greeter.js';
import { startWorld } from '../support/world.js';

it('answers an issue that was labelled while the App was down', async () => {
  const world = await startWorld({ repository: { files: GREETER }, model: [], triage: VAGUE });
  const issue = await world.repo.openIssue(VAGUE_ISSUE);
  const labelled = () => world.github.deliveries.filter(({ payload }) => Object(payload).action === 'labeled');

  await world.restart(() => issue.addLabel('patchpilot'));
  while (labelled().length < 2) await sleep(20);
  await world.runUntilIdle();

  expect(labelled().map(({ status }) => status)).toEqual([null, 200]);
  expect(world.botComments(issue)).toEqual([expect.stringContaining('What did you run?')]);
});
