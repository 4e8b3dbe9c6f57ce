import { expect, it } from '@jest/globals';
import { ACME, changePage, migrates, QUOTE, readsField, VERSION } from '../support/acme.js';
import { startDocsSite } from '../support/docs.js';
import { call, calls } from '../support/scripted-model.js';
import { startWorld } from '../support/world.js';

it('answers /patchpilot migrate with a pull request that quotes the vendor, through a retry and a revision', async () => {
  const site = await startDocsSite();
  const page = site.page('/changes', changePage());
  const asked = `acme ${VERSION} --adapter-command "sh adapter.sh" --cases cases.json`;
  const commented = `# Reads cents.\n${readsField('amount')}`;
  const revises = calls(
    call('write_file', { path: 'adapter.sh', content: commented }),
    call('submit_revision', { subject: 'Say what it reads', cause: 'Renamed.', change: 'Reads it.', reply: 'Done.' }),
  );
  const givesUp = calls(call('give_up', { reason: 'No idea.' }));
  const world = await startWorld({
    repository: { files: ACME },
    env: site.env,
    model: [givesUp, migrates(page), revises],
  });
  const issue = await world.repo.openIssue({ title: 'Orders have no total', body: 'It is gone.' });

  await issue.comment('/patchpilot migrate');
  await world.runUntilIdle();
  expect(world.botComments(issue)).toEqual([expect.stringContaining('not clear which vendor')]);

  await issue.comment(`/patchpilot migrate ${asked} See ${page}.`);
  await world.runUntilIdle();
  expect(world.repo.pullRequests()).toEqual([]);

  await issue.comment('/patchpilot retry');
  await world.runUntilIdle();
  await world.repo.pullRequests()[0]?.comment('/patchpilot revise Add a comment.');
  await world.runUntilIdle();

  expect(await world.repo.git('show', 'patchpilot/issue-1:adapter.sh')).toBe(commented);
  const { body } = world.repo.pullRequests()[0] ?? {};
  expect(body).toContain(`](${page})`);
  expect(body).toContain(`> ${QUOTE}`);
  expect(body).toContain('2 of 2 protected cases pass');
});
