import { join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, it } from '@jest/globals';
import { loadOperatorSettings, loadSettings, openServices } from '../../src/cli/open-services.js';
import type { Terminal } from '../../src/cli/terminal.js';
import { settingsFor } from '../../src/runtime/settings/repository-settings.js';
import { blueprintOf } from '../support/blueprint.js';
import { folderOf, treeOf } from '../support/trees.js';

function terminalIn(cwd: string, env: Terminal['env'] = {}, said: string[] = []): Terminal {
  const output = { write: (text: string) => said.push(text) };
  return { env, cwd, stdin: Readable.from([]), stdout: output, stderr: output, signal: new AbortController().signal };
}

const SOURCES = ['flag', 'environment', 'env-file', 'repository', 'user-file'];

it.each(SOURCES)('lets the %s win over every weaker source', async (strongest) => {
  const from = (source: string) => (SOURCES.indexOf(source) >= SOURCES.indexOf(strongest) ? source : undefined);
  const folder = await folderOf({
    '.env': `PATCHPILOT_IMAGE=${from('env-file') ?? ''}\n`,
    '.config/patchpilot/config.env': 'PATCHPILOT_IMAGE=user-file\n',
  });
  const operator = await loadSettings(
    { image: from('flag') },
    terminalIn(folder, { HOME: folder, PATCHPILOT_IMAGE: from('environment') }),
  );
  const tree = await treeOf({ '.github/patchpilot.yml': `image: ${from('repository') ?? ''}\n` });

  expect((await settingsFor(tree, operator)).settings.image).toEqual({ name: strongest });
});

it.each([
  [{ dockerfile: 'ci/Dockerfile' }, { image: { dockerfile: 'ci/Dockerfile' }, build: 'make' }],
  [{ dockerfile: 'app/ci/Dockerfile', repo: 'app' }, { image: { dockerfile: 'ci/Dockerfile' } }],
  [{ dockerfile: 'ci/Dockerfile', repo: 'app' }, { image: { dockerfile: 'ci/Dockerfile' } }],
  [{ dockerfile: 'Dockerfile', image: 'flag' }, { image: { name: 'flag' } }],
  [{ build: 'CMake' }, { image: { name: 'repository' }, build: 'cmake' }],
])("lays the flags %j over the repository's settings", async (flags, expected) => {
  const operator = await loadSettings(flags, terminalIn(await folderOf({})));
  const tree = await treeOf({ '.github/patchpilot.yml': 'image: repository\nbuild: make\n' });

  expect((await settingsFor(tree, operator)).settings).toMatchObject(expected);
});

it.each([
  [{ dockerfile: '../Dockerfile' }, 'The Dockerfile ../Dockerfile lies outside the repository.'],
  [{ build: 'bazel' }, 'There is no build named "bazel" (--build).'],
])('refuses the flag %j', async (flags, message) => {
  await expect(loadSettings(flags, terminalIn(await folderOf({})))).rejects.toMatchObject({ code: 'usage', message });
});

it('warns of a home that cannot be written, and installs afresh each time', async () => {
  const folder = await folderOf({ file: '' });
  const said: string[] = [];
  const env = { PATH: process.env.PATH, PATCHPILOT_HOME: join(folder, 'file', 'home') };
  const terminal = terminalIn(folder, env, said);
  const { sandboxes } = await openServices(await loadSettings({ sandbox: 'local' }, terminal), folder, terminal);
  let installs = 0;
  const blueprint = blueprintOf(await treeOf({ a: '' }), '', {
    cacheKey: 'same',
    install: async () => `${++installs}`,
  });

  for (const record of ['1', '2']) {
    const snapshot = await sandboxes.snapshot(blueprint, terminal.signal);
    await snapshot.dispose();
    expect(snapshot.installRecord).toBe(record);
  }
  expect(said.join('')).toContain('cannot be written, so no snapshot is kept. Set PATCHPILOT_HOME');
});

it("gives the environment's key to the server in the service's .env, and not to that in a project's", async () => {
  const folder = await folderOf({ '.env': 'PATCHPILOT_BASE_URL=https://gateway.invalid/v1\n' });
  const terminal = terminalIn(folder, { OPENAI_API_KEY: 'mine' });

  expect((await loadOperatorSettings(terminal)).env.OPENAI_API_KEY).toBe('mine');
  expect((await loadSettings({}, terminal)).env.OPENAI_API_KEY).toBeUndefined();
});
