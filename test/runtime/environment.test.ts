import { describe, expect, it } from '@jest/globals';
import { type Environment, loadEnvironment } from '../../src/runtime/environment.js';
import { repositoryOf, writeFiles } from '../adapters/git/real-git.js';
import { folderOf } from '../support/trees.js';

async function load(folder: string, given: Environment = {}) {
  const warnings: string[] = [];
  return { env: await loadEnvironment(given, folder, (message) => warnings.push(message)), warnings };
}

describe('loadEnvironment', () => {
  it('puts the environment over .env, and takes an empty value for none', async () => {
    const folder = await folderOf({ '.env': 'A=file\nB=file\nC=file\nD=\n' });

    const { env } = await load(folder, { A: ' given ', B: '', E: ' ' });

    expect(env).toStrictEqual({ A: 'given', B: 'file', C: 'file' });
  });

  it.each([
    ['a mark and CRLF', Buffer.from('\ufeffA=1\r\nB=2\r\n')],
    ['UTF-16', Buffer.from('\ufeffA=1\r\nB=2\r\n', 'utf16le')],
    ['export, quotes, spaces and comments', Buffer.from('# keys\nexport A="1"\n  B = 2 # two')],
  ])('reads a .env with %s', async (_form, bytes) => {
    expect(await load(await folderOf({ '.env': bytes }))).toEqual({ env: { A: '1', B: '2' }, warnings: [] });
  });

  it('does not read a .env that the repository tracks, and says so', async () => {
    const folder = await repositoryOf({ '.env': 'A=1\n', 'sub/.env': 'A=1\n' });
    const refused = { env: {}, warnings: [expect.stringContaining('.env is tracked by git, so it is not read')] };

    expect(await load(folder)).toEqual(refused);
    expect(await load(`${folder}/sub`)).toEqual(refused);
  });

  it('reads an untracked .env in a repository', async () => {
    const folder = await repositoryOf({ 'README.md': '' });
    writeFiles(folder, { '.env': 'A=1\n' });

    expect(await load(folder)).toEqual({ env: { A: '1' }, warnings: [] });
  });

  it('passes over a virtual environment named .env in silence, but not a file that cannot be read', async () => {
    const loop = await folderOf({ '.env': { mode: '120000', content: '.env' } });

    expect(await load(await folderOf({ '.env/pyvenv.cfg': '' }))).toEqual({ env: {}, warnings: [] });
    expect((await load(loop)).warnings).toEqual([expect.stringContaining('could not be read (ELOOP)')]);
  });
});
