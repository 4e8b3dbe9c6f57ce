import { afterEach, describe, expect, it } from '@jest/globals';
import { cleanUp, startTrial } from './trial.js';

afterEach(cleanUp);

describe("a repository's CI", () => {
  it('gives out a log through a link that refuses a token and lasts a minute', async () => {
    const { github, repo, call, token } = await startTrial();
    const deliveries = await repo.finishWorkflow({ branch: 'main', conclusion: 'failure', log: 'one\ntwo\n' });
    const [{ id }] = (await call('GET commits/main/check-runs')).body.check_runs;
    const link = (await call(`GET actions/jobs/${id}/logs`)).headers.get('location') ?? '';

    expect(deliveries.map(({ event }) => event)).toEqual(['check_run', 'workflow_run']);
    expect(await (await fetch(link)).text()).toMatch(/^\S+Z one\n\S+Z two\n$/);
    expect((await fetch(link, { headers: { authorization: `token ${token}` } })).status).toBe(400);
    github.advanceClock(60_000);
    expect((await fetch(link)).status).toBe(403);
  });

  it("lists another app's check run, which the App cannot change", async () => {
    const { repo, call } = await startTrial();
    await repo.finishCheck({ branch: 'main', name: 'lint', conclusion: 'failure', text: 'Too long' });
    const [run] = (await call('GET commits/main/check-runs')).body.check_runs;

    expect(run).toMatchObject({ app: { slug: 'other-ci' }, output: { text: 'Too long' } });
    expect((await call(`PATCH check-runs/${run.id}`, { conclusion: 'success' })).status).toBe(403);
  });

  it('combines the latest status of each context', async () => {
    const { repo, call } = await startTrial();
    const state = async () => (await call('GET commits/main/status')).body.state;
    expect(await state()).toBe('pending');

    await repo.setStatus({ branch: 'main', context: 'a', state: 'success' });
    const { payload } = await repo.setStatus({ branch: 'main', context: 'b', state: 'error' });
    expect(payload).toMatchObject({ state: 'error', branches: [{ name: 'main' }] });
    expect(await state()).toBe('failure');

    await repo.setStatus({ branch: 'main', context: 'b', state: 'success' });
    expect(await state()).toBe('success');
  });
});
