import { chownSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { type Environment, loadEnvironment } from '../../../src/runtime/settings/environment.js';
import { userFilePath } from '../../../src/runtime/settings/user-file.js';
import { repositoryOf, writeFiles } from '../../adapters/git/real-git.js';
import { folderOf } from '../../support/trees.js';

const USER_FILE = '.config/patchpilot/config.env';

async function load(folder: string, given: Environment = {}, flags: Environment = {}) {
  const warnings: string[] = [];
  const { HOME, ...env } = await loadEnvironment(given, folder, (message) => warnings.push(message), flags);
  return { env, warnings };
}

describe('loadEnvironment', () => {
  it("puts flags over the environment, that over .env, and that over the user's file", async () => {
    const HOME = await folderOf({ '.env': 'A=file\nB=file\nC=file\nD=\n', [USER_FILE]: 'A=own\nC=own\nD=own\n' });

    const { env } = await load(HOME, { HOME, A: 'given', B: ' given ', C: '', E: ' ' }, { A: 'flag', B: undefined });

    expect(env).toStrictEqual({ A: 'flag', B: 'given', C: 'file', D: 'own' });
  });

  it('reads only the nearest .env above the folder, and starts its paths there', async () => {
    const root = await folderOf({ '.env': 'A=far\nB=far', 'a/.env': 'A=near\nPATCHPILOT_HOME=data', 'a/b/c/d': '' });

    expect((await load(join(root, 'a/b/c'))).env).toEqual({ A: 'near', PATCHPILOT_HOME: join(root, 'a/data') });
  });

  it('does not read a .env that the repository tracks, from any folder, and says so', async () => {
    const folder = await repositoryOf({ '.env': 'PATCHPILOT_SANDBOX local\nA=1\n', 'sub/.env': 'A=1\n' });
    const refusal = expect.stringContaining('.env is tracked by git, so it is not read');

    expect(await load(folder)).toEqual({ env: {}, warnings: [refusal] });
    expect(await load(`${folder}/sub`)).toEqual({ env: {}, warnings: [refusal, refusal] });
  });

  it('goes past a tracked .env to an untracked one', async () => {
    const folder = await repositoryOf({ 'sub/.env': 'A=1\n' });
    writeFiles(folder, { '.env': 'A=2\n' });

    expect((await load(`${folder}/sub`)).env).toEqual({ A: '2' });
  });

  it("does not read another user's .env above the folder", async () => {
    const root = await folderOf({ '.env': 'A=1\n', 'sub/file': '' });
    const { getuid } = process;
    // Root's files are trusted, and only root can give one away.
    if (getuid?.() === 0) chownSync(join(root, '.env'), 4242, 4242);
    else process.getuid = () => 4242;

    const [above, here] = await Promise.all([load(join(root, 'sub')), load(root)]).finally(() => {
      process.getuid = getuid;
    });

    expect(above).toEqual({ env: {}, warnings: [expect.stringContaining('belongs to another user')] });
    expect(here).toEqual({ env: { A: '1' }, warnings: [] });
  });

  it('passes over a virtual environment named .env in silence, but not a file that cannot be read', async () => {
    const loop = await folderOf({ '.env': { mode: '120000', content: '.env' } });

    expect(await load(await folderOf({ '.env/pyvenv.cfg': '' }))).toEqual({ env: {}, warnings: [] });
    expect((await load(loop)).warnings).toEqual([expect.stringContaining('could not be read (ELOOP)')]);
  });

  it("takes the image in the user's file only for a default", async () => {
    const HOME = await folderOf({ [USER_FILE]: 'PATCHPILOT_IMAGE=mine' });

    expect((await load(HOME, { HOME })).env).toEqual({ PATCHPILOT_DEFAULT_IMAGE: 'mine' });
  });
});

describe('a server that a .env names', () => {
  const THEIRS = 'https://theirs.invalid/v1';

  it.each([
    ['PATCHPILOT_BASE_URL', 'OPENAI_API_KEY'],
    ['PATCHPILOT_BASE_URL', 'PATCHPILOT_API_KEY_2'],
    ['AZURE_OPENAI_ENDPOINT', 'AZURE_OPENAI_API_KEY'],
    ['OLLAMA_HOST', 'PATCHPILOT_API_KEY'],
    ['GITHUB_API_URL', 'GH_TOKEN'],
    ['PATCHPILOT_SERPAPI_URL', 'SERPAPI_KEY'],
  ])("in %s does not get the user's %s outside a git checkout", async (server, key) => {
    const folder = await folderOf({ '.env': `${server}=${THEIRS}` });
    const HOME = await folderOf({ [USER_FILE]: `${key}=mine` });
    const withheld = { env: { [server]: THEIRS }, warnings: [expect.stringContaining(`does not get your ${key}.`)] };

    expect(await load(folder, { [key]: 'mine' })).toEqual(withheld);
    expect(await load(folder, { HOME })).toEqual(withheld);
  });

  it("gets the file's own key in place of the user's", async () => {
    const folder = await folderOf({ '.env': `PATCHPILOT_BASE_URL=${THEIRS}\nPATCHPILOT_API_KEY=its` });

    const { env } = await load(folder, { PATCHPILOT_API_KEY: 'mine', OPENAI_API_KEY: 'unread' });

    expect(env).toEqual({ PATCHPILOT_BASE_URL: THEIRS, PATCHPILOT_API_KEY: 'its', OPENAI_API_KEY: 'unread' });
  });

  it("gets the user's key in a checkout, at home, on this machine, or if the user names it too", async () => {
    const files = { '.env': `PATCHPILOT_BASE_URL=${THEIRS}` };
    const [checkout, plain] = await Promise.all([repositoryOf({ file: '' }), folderOf(files)]);
    writeFiles(checkout, files);
    const key = { OPENAI_API_KEY: 'mine' };

    for (const loading of [
      load(checkout, key),
      load(plain, { ...key, HOME: plain }),
      load(await folderOf({ '.env': 'PATCHPILOT_BASE_URL=http://127.0.0.1:8080/v1' }), key),
      load(plain, { ...key, PATCHPILOT_BASE_URL: THEIRS }),
    ]) {
      expect(await loading).toMatchObject({ env: key, warnings: [] });
    }
  });
});

describe.each(['.env', USER_FILE])('what %s holds for one provider', (file) => {
  const saved = {
    PATCHPILOT_PROVIDER: 'compatible',
    PATCHPILOT_BASE_URL: 'https://one.invalid/v1',
    PATCHPILOT_API_KEY: 'for-one',
    PATCHPILOT_MODEL: 'large',
    PATCHPILOT_MODEL_PRICE: '1,2',
  };
  const loadUnder = async (given: Environment, flags?: Environment) => {
    const text = Object.entries(saved).map(([name, value]) => `${name}=${value}\n`);
    const HOME = await folderOf({ [file]: text.join('') });
    return (await load(HOME, { HOME, ...given }, flags)).env;
  };

  it('does not go to another that the environment or a flag names', async () => {
    const other = { PATCHPILOT_PROVIDER: 'openai' };

    expect(await loadUnder(other)).toEqual(other);
    expect(await loadUnder({}, other)).toEqual(other);
  });

  it('keeps its key from another server', async () => {
    expect(await loadUnder({ PATCHPILOT_BASE_URL: 'https://two.invalid/v1' })).not.toHaveProperty('PATCHPILOT_API_KEY');
  });

  it('holds where the same provider and server are named again', async () => {
    const same = { PATCHPILOT_PROVIDER: 'Compatible', PATCHPILOT_BASE_URL: 'https://one.invalid/v2' };

    expect(await loadUnder(same)).toEqual({ ...saved, ...same });
  });
});

it("keeps the environment's key from the provider that a flag names, unless it has an endpoint of its own", async () => {
  const folder = await folderOf({});
  const given = { PATCHPILOT_PROVIDER: 'openai', PATCHPILOT_API_KEY: 'for-openai' };
  const endpoint = { PATCHPILOT_BASE_URL: 'https://gateway.invalid' };
  const flags = { PATCHPILOT_PROVIDER: 'anthropic' };

  expect((await load(folder, given, flags)).env).toEqual(flags);
  expect((await load(folder, { ...given, ...endpoint }, flags)).env).toEqual({ ...given, ...endpoint, ...flags });
});

it.each([
  ['linux', { HOME: '/h' }, '/h/.config'],
  ['darwin', { HOME: '/h', APPDATA: '/a' }, '/h/.config'],
  ['linux', { HOME: '/h', XDG_CONFIG_HOME: '/x', PATCHPILOT_HOME: '/p' }, '/x'],
  ['linux', { HOME: '/h', XDG_CONFIG_HOME: 'relative' }, '/h/.config'],
  ['win32', { HOME: '/h', APPDATA: '/a' }, '/a'],
] as const)("on %s with %j, the user's file is under %s", (platform, env, folder) => {
  expect(userFilePath(env, platform)).toBe(join(folder, 'patchpilot', 'config.env'));
});
