import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { type Environment, loadEnvironment } from '../../src/runtime/environment.js';
import { userFilePath } from '../../src/runtime/user-file.js';
import { repositoryOf, writeFiles } from '../adapters/git/real-git.js';
import { folderOf } from '../support/trees.js';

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
