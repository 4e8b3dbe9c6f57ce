import { beforeAll, expect, it } from '@jest/globals';
import type { LogOutput, LogPage } from '../../src/app/contract/runs.js';
import type { Session } from '../../src/app/contract/session.js';
import { whenFileEnds } from '../support/cleanup.js';
import { startModelServer } from '../support/model-server.js';
import { describeNeeding, TEST_IMAGE } from '../support/needs.js';
import { playing } from '../support/scripted-model.js';
import { startWorkspace } from '../support/workspace.js';
import { type Client, clientOf } from './client.js';

describeNeeding('docker', 'the public demo in Docker', () => {
  let visitor: Client;
  let model: Awaited<ReturnType<typeof startModelServer>>;
  beforeAll(async () => {
    model = await startModelServer(playing([]));
    whenFileEnds(model.stop);
    const env = {
      PATCHPILOT_SANDBOX: 'docker',
      PATCHPILOT_IMAGE: TEST_IMAGE,
      PATCHPILOT_RELAY_IMAGE: TEST_IMAGE,
      PATCHPILOT_DEMO_BASE_URLS: `openai=${model.baseUrl('openai')}`,
      // The operator's own installs may reach this host.
      PATCHPILOT_PRIVATE_HOSTS: new URL(model.baseUrl('openai')).host,
    };
    const server = await startWorkspace({ isPublicDemo: true, env });
    whenFileEnds(server.stop);
    visitor = clientOf(server.url);
    expect((await visitor.ask<Session>('GET /api/session')).json.sandbox).toBe('docker');
  });

  it('runs the bundled migration with no key, and labels what is bundled', async () => {
    const run = await visitor.ended(await visitor.act('/api/runs', { kind: 'example', example: 'stripe-basil' }));

    expect(run).toMatchObject({ status: 'verified', migration: { vendor: 'stripe', sources: [{ isBundled: true }] } });
    expect(run.candidates).toMatchObject([
      { source: 'bundled', proof: { reasons: [{ code: 'audit_failed' }] } },
      { source: 'bundled', citations: expect.arrayContaining([expect.anything()]), proof: { audit: { passed: 20 } } },
    ]);
  });

  it("lets a visitor's install reach nothing, not even what the operator's may", async () => {
    const dependencies = { left: `${model.baseUrl('openai')}/left.tgz` };
    const files = [{ path: 'package.json', content: JSON.stringify({ dependencies, scripts: { test: 'node a.js' } }) }];
    const asked = {
      kind: 'files',
      files,
      issue: '`left()` fails',
      model: { provider: 'openai', apiKey: 'visitor-key' },
    };

    const { id, status } = await visitor.ended(await visitor.act('/api/runs', asked));

    const { entries } = (await visitor.ask<LogPage>(`GET /api/runs/${id}/log?kind=command`)).json;
    const install = entries.find(({ command }) => command?.purpose === 'install' && command.exitCode !== 0);
    const { output } = (await visitor.ask<LogOutput>(`GET /api/runs/${id}/log/${install?.seq}`)).json;
    expect([status, output]).toEqual(['setup_failed', expect.stringContaining('403')]);
  });
});
