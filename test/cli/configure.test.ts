import { lstat, readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { parse } from 'dotenv';
import type { Environment } from '../../src/runtime/settings/environment.js';
import { folderOf } from '../support/trees.js';
import { modelPlaying, patchpilot, patchpilotJson } from './command-line.js';

const FILE = 'patchpilot/config.env';
const KEY = 'a-key-that-must-stay-here';

async function configure(stdin: string, args: string[] = [], files = {}, more: Environment = {}) {
  const folder = await folderOf(files);
  const env = { XDG_CONFIG_HOME: folder, PATCHPILOT_SANDBOX: undefined, ...more };
  const result = await patchpilot(folder, ['configure', ...args], { env, stdin });
  const text = await readFile(join(folder, FILE), 'utf8').catch(() => null);
  return { ...result, folder, env, text, saved: text && parse(text) };
}

it('saves piped answers for the user alone, and shows no key', async () => {
  const { status, saved, folder, stdout, stderr } = await configure(`Anthropic\r\n"${KEY}" \r\nlocal\r\n`);

  expect(status).toBe(0);
  expect(saved).toEqual({ PATCHPILOT_PROVIDER: 'anthropic', ANTHROPIC_API_KEY: KEY, PATCHPILOT_SANDBOX: 'local' });
  expect((await stat(join(folder, FILE))).mode & 0o777).toBe(0o600);
  expect(await readdir(join(folder, 'patchpilot'))).toEqual(['config.env']);
  expect(stdout + stderr).not.toContain(KEY);
});

it('sets up a model that the next command uses', async () => {
  const { env: model, requests } = await modelPlaying({ text: 'It is a list.' });
  const { folder, env } = await configure(`compatible\n${KEY}\n\n${model.PATCHPILOT_BASE_URL}\nlarge\n`);

  const { json } = await patchpilotJson(folder, ['explore', '-q', 'What is this?'], { env });

  expect(json.answers[0].answer).toBe('It is a list.');
  expect(requests[0]?.headers.authorization).toBe(`Bearer ${KEY}`);
});

it('keeps what else the file holds, however it was saved, and the link that leads to it', async () => {
  const { folder, text } = await configure('', ['--sandbox', 'Bubblewrap'], {
    mine: Buffer.from('\ufeff# Mine\r\nexport OPENAI_API_KEY="old"\r\nPATCHPILOT_SANDBOX = local ', 'utf16le'),
    [FILE]: { mode: '120000', content: '../mine' },
  });

  expect(text).toBe('# Mine\nexport OPENAI_API_KEY="old"\nPATCHPILOT_SANDBOX=bubblewrap\n');
  expect((await lstat(join(folder, FILE))).isSymbolicLink()).toBe(true);
});

const GATEWAY = {
  [FILE]: `PATCHPILOT_PROVIDER=compatible\nPATCHPILOT_BASE_URL=http://one.invalid\nPATCHPILOT_API_KEY=old\nPATCHPILOT_MODEL=m\n`,
};

it("drops the earlier provider's key, address and model", async () => {
  const { saved } = await configure('new\n', ['--provider', 'openai'], GATEWAY);

  expect(saved).toEqual({ PATCHPILOT_PROVIDER: 'openai', OPENAI_API_KEY: 'new' });
});

it('drops the key of a server that is replaced', async () => {
  const { saved } = await configure('', ['--base-url', 'http://two.invalid'], GATEWAY);

  expect(saved).toEqual({
    PATCHPILOT_PROVIDER: 'compatible',
    PATCHPILOT_BASE_URL: 'http://two.invalid',
    PATCHPILOT_MODEL: 'm',
  });
});

it('says when a stronger source will win', async () => {
  const { stdout } = await configure('skip\ndocker\n', [], {}, { PATCHPILOT_SANDBOX: 'local' });

  expect(stdout).toContain('PATCHPILOT_SANDBOX is also set in the environment, which wins.');
});

it.each([
  ['', [], 'No answer was given'],
  [`${KEY}\n`, [], 'is not one of the choices'],
  ['openai\n\nlocal\n', [], 'OpenAI needs a key'],
  ['openai\ntwo words\n', [], 'holds a space'],
  ['openai\nkey\nchroot\n', [], 'Give one of: docker'],
  ['compatible\n\n\n', [], 'needs an address'],
  ['', ['--provider', 'acme'], 'no provider named "acme"'],
  ['', ['--base-url', 'localhost:8080'], 'must start with http'],
  ['', ['--model', 'large'], 'No provider is chosen'],
])('saves nothing, given %j and %j', async (stdin, args, words) => {
  const { status, stderr, text } = await configure(stdin, args);

  expect({ status, text }).toEqual({ status: 2, text: null });
  expect(stderr).toContain(words);
  expect(stderr).not.toContain(KEY);
});

it('names the cause if the file cannot be written', async () => {
  const { status, stderr } = await configure('skip\nlocal\n', [], { patchpilot: 'a file in the way' });

  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining('config.env cannot be written') });
});
