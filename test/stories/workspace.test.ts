import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import type { Stats } from '../../src/app/contract/runs.js';
import { operatorOf } from '../app/client.js';
import { fixesSum, SUM, writesTest } from '../cli/sum.js';
import { call, calls } from '../support/scripted-model.js';
import { until } from '../support/until.js';
import { startWorld } from '../support/world.js';

it("stops, resumes and retries the App's run, counts its merge, and never names the workspace on GitHub", async () => {
  const world = await startWorld({ repository: { files: SUM }, model: [] });
  const url = new URL(world.webhookUrl()).origin;
  const api = operatorOf({ url, token: (await readFile(join(world.home, 'web-token'), 'utf8')).trim() });
  const asked = world.script([() => new Promise(() => {})]);
  const issue = await world.repo.openIssue({ title: 'The sum is wrong', body: '`sum.sh 2 3` prints -1.' });
  await issue.addLabel('patchpilot');
  await until(() => asked().length > 0);
  const [{ id = '', ...listed } = {}] = (await api.list()).runs;
  expect(listed).toMatchObject({ origin: 'app', status: 'running', issueNumber: issue.number });

  await api.act(`/api/runs/${id}/stop`);
  await world.runUntilIdle();
  expect(await api.view(id)).toMatchObject({ status: 'cancelled', actions: ['retry', 'resume', 'export'] });

  world.script([calls(call('give_up', { reason: 'No idea.' }))]);
  await api.act(`/api/runs/${id}/resume`);
  await world.runUntilIdle();
  expect(world.botComments(issue)).toEqual([expect.stringContaining('No idea.')]);

  world.script([writesTest, fixesSum]);
  const next = await api.act(`/api/runs/${id}/retry`, { hint: 'Look at the sign.' });
  await world.runUntilIdle();
  const [pull] = world.repo.pullRequests();
  await pull?.merge();
  await world.runUntilIdle();

  const pullRequest = { number: pull?.number, state: 'merged' };
  expect(await api.view(next)).toMatchObject({ parentRun: id, hint: 'Look at the sign.', pullRequest });
  expect((await api.list()).runs).toMatchObject([
    { id: next, status: 'verified', pullRequest },
    { id, status: 'not_reproduced' },
  ]);
  const { days } = (await api.ask<Stats>('GET /api/stats?days=2')).json;
  expect(days.flatMap(({ outcomes }) => Object.keys(outcomes)).sort()).toEqual(['not_reproduced', 'verified']);
  expect(days.filter(({ merged }) => merged > 0)).toMatchObject([{ merged: 1 }]);
  expect([...world.botComments(issue), pull?.body].join()).not.toContain(url);
});
