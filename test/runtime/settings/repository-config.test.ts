import { describe, expect, it } from '@jest/globals';
import type { Environment } from '../../../src/runtime/settings/environment.js';
import { settingsFor } from '../../../src/runtime/settings/repository-settings.js';
import { readSettings } from '../../../src/runtime/settings/settings.js';
import { NO_SETTINGS } from '../../../src/setup/settings.js';
import { type TestFile, treeOf } from '../../support/trees.js';

const PATH = '.github/patchpilot.yml';

async function settingsOf(config: TestFile, env: Environment = {}, testCommand?: string) {
  return settingsFor(await treeOf({ [PATH]: config }), readSettings(env, '/'), testCommand);
}

describe('settingsFor', () => {
  const CONFIG = 'image: acme/ci:3\ntest: make check\nprotected:\n  - ./docs\n  - "*.lock"\nattempts: 2\n';

  it.each([
    ['plainly', CONFIG],
    ['with a mark and CRLF', `\ufeff${CONFIG.replaceAll('\n', '\r\n')}`],
    ['with a comment and lone CRs', `# Ours\n${CONFIG}`.replaceAll('\n', '\r')],
    ['as UTF-16', Buffer.from(`\ufeff${CONFIG}`, 'utf16le')],
    ['with no-break spaces', CONFIG.replace(/(?<=: |:|^ *|-) /gm, '\u00a0').replace('acme/ci:3', 'acme/ci:3  ')],
    ['with capitals', CONFIG.replace('image', 'Image')],
    ['with a quoted number', CONFIG.replace('2', '"2"')],
  ])('reads a file written %s', async (_form, config) => {
    expect(await settingsOf(config)).toMatchObject({
      settings: { image: { name: 'acme/ci:3' }, testCommand: 'make check', protectedPaths: ['/docs', '*.lock'] },
      limits: { attempts: 2 },
    });
  });

  it('reads services, and variables as they were typed', async () => {
    const config = `
setup: [npm ci, npm run generate]
build: CMake
env: { VERSION: 1.10, PIN: 007, DEBUG: True, EMPTY: }
services:
  db:
    Image: postgres:16
    env: { POSTGRES_PASSWORD: 1e3 }
    ready: pg_isready
  cache: { image: redis }`;

    expect((await settingsOf(config)).settings).toMatchObject({
      setupCommands: ['npm ci', 'npm run generate'],
      build: 'cmake',
      env: { VERSION: '1.10', PIN: '007', DEBUG: 'True', EMPTY: '' },
      services: [
        { name: 'db', image: 'postgres:16', env: { POSTGRES_PASSWORD: '1e3' }, ready: 'pg_isready' },
        { name: 'cache', image: 'redis', env: {}, ready: null },
      ],
    });
  });

  it('has a Dockerfile built only where the operator allows it, and no image is named', async () => {
    const config = 'dockerfile: ./ci/Dockerfile\n';
    const imageOf = async (text: string, env = {}) => (await settingsOf(text, env)).settings.image;

    await expect(imageOf(config)).rejects.toMatchObject({ remedy: expect.stringContaining('PATCHPILOT_ALLOW_BUILDS') });
    expect(await imageOf(config, { PATCHPILOT_ALLOW_BUILDS: 'true' })).toEqual({ dockerfile: 'ci/Dockerfile' });
    expect(await imageOf(`${config}image: acme/ci\n`)).toEqual({ name: 'acme/ci' });
  });

  it('reads the lint command', async () => {
    expect((await settingsOf('lint: make lint\n')).settings.lintCommand).toBe('make lint');
  });

  it.each(['', '# Nothing yet.\n', 'image:\ntest:\nprotected:\nattempts:\n'])('sets nothing for %j', async (config) => {
    expect(await settingsOf(config)).toEqual({
      settings: NO_SETTINGS,
      limits: readSettings({}, '/').limits,
    });
  });

  it("takes one protected path for a list, and the user's test command over its own", async () => {
    const { settings } = await settingsOf('protected: docs/\ntest: make check\n', {}, 'make one');

    expect(settings).toMatchObject({ protectedPaths: ['docs/'], testCommand: 'make one' });
  });

  it("cannot raise the operator's limit", async () => {
    expect((await settingsOf('attempts: 50\n', { PATCHPILOT_MAX_ATTEMPTS: '4' })).limits.attempts).toBe(4);
  });

  it.each(['provider', 'base_url', 'sandbox', 'steps', 'tokens', 'memory'])('cannot choose the %s', async (key) => {
    await expect(settingsOf(`${key}: 99\n`)).rejects.toThrow(`there is no setting \`${key}\``);
  });

  it.each<[TestFile, string]>([
    ['test: make\nimgae: acme/ci:3\n', 'line 2: there is no setting `imgae`; did you mean `image`?'],
    ['Test_Command: make\n', 'line 1: there is no setting `test_command`; did you mean `test`?'],
    ['colour: red\n', 'line 1: there is no setting `colour`; there are image, dockerfile'],
    ['\nbase: my branch\n', 'line 2: `base` must be the name of a branch'],
    ['test: make\nimage: two words\n', 'line 2: `image` must be the name of a Docker image'],
    ['\n\ntest: [make, check]\n', 'line 3: `test` must be a shell command'],
    ['\ntest: " "\n', 'line 2: `test` must be a shell command'],
    ['\nattempts: 0\n', 'line 2: `attempts` must be a whole number'],
    ['\nattempts: 1.5\n', 'line 2: `attempts` must be a whole number'],
    ['\nattempts: true\n', 'line 2: `attempts` must be a whole number'],
    ['\nprotected:\n  docs: true\n', 'line 2: `protected` must be a list'],
    ['test: a\ntest: b\n', 'line 2: this is not valid YAML'],
    ['test: a\nTest: b\n', 'line 2: this is not valid YAML'],
    ['protected:\n\t- docs\n', 'line 2: this is not valid YAML'],
    ['protected:\n  - docs\n  - *.lock\n', 'line 3: a value that starts with * or ! needs quotes'],
    ['\ntest: ! grep -r TODO src\n', 'line 2: a value that starts with * or ! needs quotes'],
    ['\nbuild: ninja\n', 'line 2: `build` must be one of auto, g++, make, cmake, none'],
    ['dockerfile: ../Dockerfile\n', 'line 1: `dockerfile` must be the path of a file in the repository'],
    ['env:\n  A: b\n  PATH: /bin\n', 'line 3: `env.PATH` is not a variable that can be set'],
    ['env:\n  - A=b\n', 'line 1: `env` must hold `NAME: value` lines'],
    ['services: [postgres]\n', 'line 1: `services` must name each service'],
    ['services:\n  db:\n    ready: pg_isready\n', 'line 2: `services.db.image` must be the name of a Docker image'],
    [
      'services:\n  db:\n    image: pg\n    ports: 1\n',
      'line 4: there is no setting `services.db.ports`; there are image, env, ready',
    ],
    ['\ntest: “make check”\n', 'line 2: the quotes are curly'],
    [Buffer.from(CONFIG, 'utf16le'), 'line 1: the file is not plain text; it may be UTF-16'],
    ['- test\n', 'line 1: the file must hold `key: value` lines'],
    ['test:make\n', 'line 1: the file must hold `key: value` lines'],
    ['#'.repeat(100_001), 'line 1: the file is larger than 100 KB'],
    [{ mode: '120000', content: '../other.yml' }, 'line 1: the file is a link'],
  ])('names the line of a mistake (%#)', async (config, words) => {
    await expect(settingsOf(config)).rejects.toMatchObject({
      code: 'config_invalid',
      message: expect.stringContaining(`${PATH}, ${words}`),
    });
  });

  it.each(['.github/patchpilot.yaml', '.github/PatchPilot.yml'])('does not pass over %s in silence', async (path) => {
    await expect(settingsFor(await treeOf({ [path]: CONFIG }), readSettings({}, '/'))).rejects.toMatchObject({
      remedy: `Rename it to ${PATH}.`,
    });
  });
});
