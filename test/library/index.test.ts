import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import type { RunEvent, RunOptions, VerifyOptions } from '../../src/library/api.js';
import * as library from '../../src/library/index.js';
import { folderOf } from '../support/trees.js';

const { run, verify } = library;
const DIFF = '--- a/answer.txt\n+++ b/answer.txt\n@@ -1 +1 @@\n-41\n+42\n';

/** A bug that is quick to prove: the issue quotes its fix, and the check is one `grep`. */
async function bug() {
  const repo = await folderOf({ 'answer.txt': '41\n' });
  const env = { PATH: process.env.PATH, PATCHPILOT_HOME: await folderOf({}) };
  const common = { repo, env, sandbox: 'local', testCommand: 'grep -q 42 answer.txt' } as const;
  const issue = `The answer is wrong\n\n\`\`\`diff\n${DIFF}\`\`\`\n`;
  return { common, issue, answer: () => readFileSync(join(repo, 'answer.txt'), 'utf8') };
}

it('exports run and verify, and nothing else', () => {
  expect(Object.keys(library)).toEqual(['run', 'verify']);
});

describe('run', () => {
  it('reports its progress, returns the proved fix, and leaves the files alone', async () => {
    const { common, issue, answer } = await bug();
    const events: RunEvent[] = [];

    const result = await run({ ...common, issue, onEvent: (event) => events.push(event) });

    expect(result).toMatchObject({ outcome: 'verified', patch: expect.stringContaining('+42'), written: false });
    expect(answer()).toBe('41\n');
    expect(events).toEqual(
      expect.arrayContaining([
        { type: 'notice', message: expect.stringContaining('unisolated') },
        { type: 'step', step: 'prepare', description: 'Running the existing tests' },
        { type: 'command', command: expect.stringContaining('grep'), exitCode: 1, durationMs: expect.any(Number) },
        { type: 'verdict', candidate: 1, verdict: 'verified', reasons: [] },
      ]),
    );
  });

  it('writes the fix when asked to', async () => {
    const { common, issue, answer } = await bug();
    expect(await run({ ...common, issue, write: true })).toMatchObject({ written: true });
    expect(answer()).toBe('42\n');
  });

  it('is cancelled by its signal', async () => {
    const { common, issue, answer } = await bug();
    const controller = new AbortController();
    const onEvent = ({ type }: RunEvent) => type === 'command' && controller.abort();

    const result = await run({ ...common, issue, write: true, signal: controller.signal, onEvent });

    expect([result.outcome, answer()]).toEqual(['cancelled', '41\n']);
  });

  it("stops, and rejects with the listener's own error", async () => {
    const { common, issue, answer } = await bug();
    const failure = new Error('The log is full.');
    const onEvent = ({ type }: RunEvent) => {
      if (type === 'verdict') throw failure;
    };

    await expect(run({ ...common, issue, write: true, onEvent })).rejects.toBe(failure);
    expect(answer()).toBe('41\n');
  });

  it.each<[unknown, string]>([
    [undefined, 'The options must be an object.'],
    [{}, 'The option issue must be text.'],
    [{ issue: ' \n' }, 'The option issue is empty.'],
    [{ issue: 'docs/bug.md' }, "not a file's name"],
    [{ issue: 'é'.repeat(600_000) }, 'larger than 1 MB'],
    [{ issue: 'Wrong', write: 'no' }, 'The option write must be true or false.'],
    [{ issue: 'Wrong', sandbx: 'local' }, 'There is no option named sandbx.'],
    [{ issue: 'Wrong', sandbox: 'none' }, 'must be one of docker, bubblewrap, local'],
    [{ issue: 'Wrong', env: { PORT: 1 } }, 'The option env must hold only text.'],
    [{ issue: 'Wrong', repo: '/no/such/folder', env: process.env }, 'There is no folder at /no/such/folder.'],
  ])('refuses wrong options (%#)', async (options, words) => {
    await expect(run(options as RunOptions)).rejects.toMatchObject({
      name: 'PatchPilotError',
      code: 'usage',
      message: expect.stringContaining(words),
    });
  });
});

describe('verify', () => {
  it('returns a rejection as a result', async () => {
    const { common } = await bug();
    const result = await verify({ ...common, patch: Buffer.from(DIFF.replace('-41', '-40')) });
    expect(result).toMatchObject({ verdict: 'rejected', reasons: [{ code: 'patch_invalid' }] });
  });

  it("rejects with the signal's reason", async () => {
    const { common } = await bug();
    const controller = new AbortController();
    const onEvent = ({ type }: RunEvent) => type === 'step' && controller.abort('enough');

    await expect(verify({ ...common, patch: DIFF, signal: controller.signal, onEvent })).rejects.toBe('enough');
  });

  it.each<object>([{}, { head: 'HEAD' }, { patch: DIFF, base: 'a', head: 'b' }])(
    'asks which change is meant by %j',
    async (options) => {
      await expect(verify(options as VerifyOptions)).rejects.toThrow('which change');
    },
  );
});
