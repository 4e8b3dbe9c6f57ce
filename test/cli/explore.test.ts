import { readdir } from 'node:fs/promises';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { call, calls } from '../support/scripted-model.js';
import { folderOf } from '../support/trees.js';
import { modelPlaying, patchpilot, patchpilotJson } from './command-line.js';

const KEY = 'a-key-that-must-stay-here';
const PROJECT = {
  'README.md': '# Pager\n\n[![badge](x)](y)\n\nSplits a list\ninto pages.\n',
  'package.json': JSON.stringify({ bin: 'dist/cli.js', scripts: { pretest: 'touch ran', test: 'node --test' } }),
  'src/cli.js': "import { pageCount } from './pages.js';\n",
  'src/pages.js': '// Pages.\nexport function pageCount(items, size) {\n  return Math.ceil(items / size);\n}\n',
  'src/my (old) notes.txt': `one\n${KEY}\n`,
  'test/pages.test.js': "import { pageCount } from '../src/pages.js';\n",
  outside: { mode: '120000', content: '../beside.txt' },
} as const;

let folder: string;
beforeAll(async () => {
  const inProject = Object.entries(PROJECT).map(([path, file]) => [`project/${path}`, file]);
  folder = `${await folderOf({ ...Object.fromEntries(inProject), 'beside.txt': 'not of the project' })}/project`;
});

describe('with no key', () => {
  it('summarises the project, and leaves it as it was', async () => {
    const before = await readdir(folder, { recursive: true });

    const { status, json } = await patchpilotJson(folder, ['explore']);

    expect(status).toBe(0);
    expect(json.summary).toMatchObject({
      about: 'Splits a list into pages.',
      languages: [{ name: 'JavaScript', files: 3 }],
      layout: expect.arrayContaining([{ folder: 'src/', files: 3 }]),
      entryPoints: [{ path: 'src/cli.js', why: 'bin in package.json' }],
      centralFiles: [{ path: 'src/pages.js', importers: 1, symbols: ['pageCount'] }, { path: 'src/cli.js' }],
      testFiles: 1,
      testing: { toolchain: 'node', test: expect.stringContaining('test') },
    });
    expect((await patchpilot(folder, ['explore'])).stdout).toMatch(/Entry points\n {2}src\/cli.js {2}bin in package/);
    expect(await readdir(folder, { recursive: true })).toEqual(before);
  });

  it('answers with the best-ranked places, and says so', async () => {
    const { status, stdout } = await patchpilot(folder, ['explore', '-q', 'How does pageCount round?']);

    expect(status).toBe(0);
    expect(stdout).toMatch(/^No model is set.*\n\n {2}src\/pages.js:2-4 +export function pageCount/);
  });

  it.each([
    [['-q', ' '], 'The question is empty'],
    [['--repo', 'nowhere'], 'There is no folder'],
  ])('refuses %j', async (args, words) => {
    expect(await patchpilotJson(folder, ['explore', ...args])).toMatchObject({
      status: 2,
      json: { answers: [], error: { message: expect.stringContaining(words) } },
    });
  });
});

describe('with a model', () => {
  const ask = (env: object) => patchpilotJson(folder, ['explore', '-q', 'How is it rounded?'], { env: { ...env } });

  it('lets it read the project, but nothing outside it and no key', async () => {
    const { env, requests } = await modelPlaying(
      calls(
        call('search', { pattern: 'CEIL|floor' }),
        call('outline', { path: './src/pages.js' }),
        call('list_files', { path: 'test/' }),
        call('read_file', { path: 'src/my (old) notes.txt', start_line: 2 }),
        call('read_file', { path: '../beside.txt' }),
        call('read_file', { path: 'outside' }),
      ),
      { text: 'Up, in `src/pages.js:3`. See (src/my (old) notes.txt:1-2), or http://example.com:8080 at 10:30.' },
    );

    const { status, json } = await ask({ ...env, PATCHPILOT_API_KEY: KEY });

    expect(requests[0]?.tools).toEqual(['list_files', 'read_file', 'search', 'outline']);
    expect(requests[1]?.messages.slice(2).map(({ text }) => text)).toEqual([
      'src/pages.js:3: return Math.ceil(items / size);',
      expect.stringContaining('2-4 function pageCount'),
      'test/pages.test.js',
      '2|[redacted]\n[1 of 2 lines]',
      expect.stringContaining('is not a text file of the repository'),
      '1|../beside.txt\n[1 of 1 line]',
    ]);
    expect({ status, calls: json.usage.calls }).toEqual({ status: 0, calls: 2 });
    expect(json.answers[0]).toMatchObject({
      source: 'model',
      missing: [],
      references: [
        { path: 'src/pages.js', line: 3, endLine: 3, text: 'return Math.ceil(items / size);' },
        { path: 'src/my (old) notes.txt', line: 1, endLine: 2 },
      ],
    });
  });

  it('sends back places that do not exist, and marks those that stay', async () => {
    const { env, requests } = await modelPlaying(
      { text: 'In src/pages.js:40 and src/round.js:1.' },
      { text: 'In src/pages.js:3 and src/round.js:1.' },
    );

    const { json } = await ask(env);

    expect(requests[1]?.messages.at(-1)?.text).toContain('do not exist: src/pages.js:40, src/round.js:1.');
    expect(json.answers[0]).toMatchObject({
      answer: 'In src/pages.js:3 and src/round.js:1 [no such place].',
      references: [{ path: 'src/pages.js' }],
      missing: ['src/round.js:1'],
    });
  });

  it('names the limit that kept it from answering', async () => {
    const { env } = await modelPlaying(calls(call('list_files')));

    expect(await ask({ ...env, PATCHPILOT_MAX_STEPS: '1' })).toMatchObject({
      status: 1,
      json: { answers: [{ source: 'ranking', answer: expect.stringContaining('PATCHPILOT_MAX_STEPS') }] },
    });
  });

  it('converses, with the earlier answers in mind, until `exit`', async () => {
    const { env, requests } = await modelPlaying({ text: 'It pages.' }, { text: 'By \x1b[2Jrounding up.' });

    const { status, stdout } = await patchpilot(folder, ['explore', '-i'], {
      env,
      stdin: 'What does it do?\r\n\r\nHow?\r\nexit\r\nUnasked\r\n',
    });

    expect(status).toBe(0);
    expect(stdout).toMatch(/It pages\.\nBy rounding up\.\n$/);
    expect(requests.map(({ messages }) => messages.length)).toEqual([1, 3]);
  });
});
