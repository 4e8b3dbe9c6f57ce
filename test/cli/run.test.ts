import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { git, repositoryOf, stateOfDisk, writeFiles } from '../adapters/git/real-git.js';
import { call, calls } from '../support/scripted-model.js';
import { folderOf } from '../support/trees.js';
import { modelPlaying, patchpilot, patchpilotJson, type Session } from './command-line.js';
import { CHECK, FIXED_SUM, fixesSum, issueQuoting, RIGHT, SUM, sourceDiff, WRONG, writesTest } from './sum.js';

const FILES = { ...SUM, 'issue.md': issueQuoting(RIGHT) };
const sumIn = (folder: string) => readFileSync(join(folder, 'sum.sh'), 'utf8');

describe('a verified fix', () => {
  it.each<[string, Session]>([
    ['y', { onQuestion: () => 'y\n' }],
    ['a piped YES', { stdin: ' YES\r\n' }],
  ])('is shown, and written after %s, in a folder that is no repository', async (_answer, session) => {
    const folder = await folderOf(FILES);

    const { status, stdout } = await patchpilot(folder, ['run', 'issue.md'], session);

    expect(status).toBe(0);
    expect(stdout).toContain(`+${FIXED_SUM}`);
    expect(stdout).toContain('The fix is written to the folder.');
    expect(sumIn(folder)).toBe(FIXED_SUM);
    expect(existsSync(join(folder, 'test/adds.test.sh'))).toBe(true);
  });

  it.each<[string, string, Session]>([
    ['n', 'issue.md', { onQuestion: () => 'n\n' }],
    ['words that only start with y', 'issue.md', { stdin: 'you wish\n' }],
    ['input that the issue used up', '-', { stdin: `${issueQuoting(RIGHT)}y\n` }],
  ])('is kept in the trace, and not written, after %s', async (_answer, issue, session) => {
    const folder = await folderOf(FILES);

    const { status, stdout } = await patchpilot(folder, ['run', issue], session);

    expect(status).toBe(0);
    expect(stdout).toContain('(verified)');
    expect(sumIn(folder)).toBe(SUM['sum.sh']);
    expect(readFileSync(/The fix is in (.*)/.exec(stdout)?.[1] ?? '', 'utf8')).toContain(`+${FIXED_SUM}`);
  });

  it("is kept in the trace after closed input, with the flag that git needs below a repository's root", async () => {
    const folder = join(await repositoryOf({ 'README.md': '' }), 'sum');
    writeFiles(folder, FILES);

    const { status, stdout, stderr } = await patchpilot(folder, ['run', 'issue.md']);

    const proof = String.raw`confidence 0\.\d\d: the failure was seen.*\nWarning \(exit_code_only\): .*\n`;
    expect(stderr).toMatch(new RegExp(`${proof}Write this fix`));
    expect(stdout).toMatch(new RegExp(proof));
    expect([status, sumIn(folder)]).toEqual([0, SUM['sum.sh']]);
    const [, file = '', flag = ''] = /The fix is in (.*)\n.*git apply needs (.*)/.exec(stdout) ?? [];
    git(folder, 'apply', flag, file);
    expect(sumIn(folder)).toBe(FIXED_SUM);
  });

  it('is written to the folder in --repo without a question under --yes', async () => {
    const [here, folder] = [await folderOf({ 'issue.md': issueQuoting(RIGHT) }), await folderOf(SUM)];

    const { stderr } = await patchpilot(here, ['run', 'issue.md', '--repo', folder, '--yes', '--no-pr']);

    expect(stderr).not.toContain('[y/N]');
    expect(sumIn(folder)).toBe(FIXED_SUM);
    expect(readdirSync(here)).toEqual(['issue.md']);
  });

  it('is saved by --patch-file as git takes it, below the root and down to a last line that is blank', async () => {
    const folder = join(await repositoryOf({ 'README.md': '' }), 'packages/sum');
    const diff = `--- a/sum.sh\n+++ b/sum.sh\n@@ -1,2 +1,2 @@\n-${SUM['sum.sh']}+${FIXED_SUM} \n`;
    writeFiles(folder, { ...SUM, 'sum.sh': `${SUM['sum.sh']}\n`, 'issue.md': issueQuoting(diff) });

    await patchpilot(folder, ['run', 'issue.md', '--test-command', CHECK, '--patch-file', 'fix.patch']);
    git(folder, 'apply', 'fix.patch');

    expect(sumIn(folder)).toBe(`${FIXED_SUM}\n`);
  });

  it('is not written over an edit made meanwhile, and is not lost either', async () => {
    const folder = await folderOf(FILES);
    const onQuestion = () => {
      writeFileSync(join(folder, 'sum.sh'), 'mine\n');
      return 'y\n';
    };

    const { status, stdout } = await patchpilot(folder, ['run', 'issue.md'], { onQuestion });

    expect(status).toBe(1);
    expect(stdout).toMatch(/have changed since the run began: sum\.sh.*The fix is in \S+candidate-1\.patch/s);
    expect(sumIn(folder)).toBe('mine\n');
  });

  it('is not written after Ctrl+C at the question', async () => {
    const folder = await folderOf(FILES);
    const interruption = new AbortController();
    const onQuestion = () => {
      interruption.abort();
      return 'y\n';
    };

    const result = await patchpilotJson(folder, ['run', 'issue.md'], { onQuestion, signal: interruption.signal });

    expect(result).toMatchObject({ status: 130, json: { outcome: 'cancelled', written: false } });
    expect(sumIn(folder)).toBe(SUM['sum.sh']);
  });
});

describe('--json', () => {
  const NOTHING = { patch: null, hypotheses: [], confidence: null, bugClass: null };
  const PATCH = expect.stringContaining(`+${FIXED_SUM}`);
  const PROVED = {
    patch: PATCH,
    bugClass: 'other',
    confidence: { score: expect.any(Number), reasons: expect.any(Array) },
  };
  const REFUTED = {
    hypotheses: [{ summary: expect.any(String), source: 'issue', reason: expect.stringContaining('still_failing') }],
  };

  it.each([
    ['verified', 0, [issueQuoting(WRONG, RIGHT)], { ...PROVED, ...REFUTED }],
    ['verified', 0, [issueQuoting(sourceDiff('+')), '--test-command', CHECK], PROVED],
    ['no_change', 0, ['it is wrong', '--test-command', 'sh test/run.sh'], {}],
    ['not_reproduced', 1, ['the', 'sum', 'is', 'wrong'], {}],
    ['unverified', 1, [issueQuoting(sourceDiff('+'))], { patch: PATCH }],
    ['unresolved', 1, [issueQuoting(WRONG)], REFUTED],
    ['unresolved', 1, [issueQuoting(sourceDiff('*')), '--test-command', CHECK], REFUTED],
    ['setup_failed', 1, [issueQuoting(RIGHT), '--test-command', 'no-such-runner'], {}],
  ])(
    'reports %s with status %d, and only a verified fix leaves the trace (%#)',
    async (outcome, status, args, rest) => {
      const folder = await folderOf(SUM);

      const result = await patchpilotJson(folder, ['run', ...args, '--yes', '--patch-file', 'fix.patch']);

      const usage = { calls: 0, inputTokens: 0, outputTokens: 0 };
      expect(result).toMatchObject({ status, json: { outcome, usage, ...NOTHING, ...rest } });
      expect(readdirSync(result.json.trace)).toEqual(
        expect.arrayContaining(['dependency-map.md', 'events.jsonl', 'summary.md']),
      );
      expect(sumIn(folder)).toBe(outcome === 'verified' ? FIXED_SUM : SUM['sum.sh']);
      expect(existsSync(join(folder, 'fix.patch'))).toBe(outcome === 'verified');
    },
  );

  it('reports a provider that fails as an error, with the log on standard error', async () => {
    const { env } = await modelPlaying({ status: 401 });

    const result = await patchpilotJson(await folderOf(SUM), ['run', '`sum.sh` is wrong'], {
      env: { ...env, PATCHPILOT_LOG_LEVEL: 'error' },
    });

    expect(result).toMatchObject({ status: 1, json: { outcome: 'error', ...NOTHING, trace: expect.any(String) } });
    expect(result.stderr).toContain('"code":"model_failed"');
  });

  it('reports an interruption before the start as cancelled', async () => {
    const result = await patchpilotJson(await folderOf(FILES), ['run', 'issue.md'], { signal: AbortSignal.abort() });

    expect(result).toMatchObject({ status: 130, json: { outcome: 'cancelled', ...NOTHING } });
  });
});

describe('the model', () => {
  it('gets the words, the hint and the flags, and its calls are counted', async () => {
    const { env, requests } = await modelPlaying(writesTest, fixesSum);
    const args = ['run', 'two', 'and', 'three', '--hint', 'Look at the sign.', '--model', 'from-the-flag'];

    const { json } = await patchpilotJson(await folderOf(SUM), args, { env });

    expect(json).toMatchObject({ outcome: 'verified', usage: { calls: 3 } });
    expect(requests.map(({ tools }) => tools.includes('submit_edge_cases'))).toEqual([false, false, true]);
    expect(json.usage.inputTokens).toBeGreaterThan(0);
    expect(requests[0]?.rawBody).toMatch(/two and three.*Look at the sign\./);
    expect(JSON.parse(requests[0]?.rawBody ?? '').model).toBe('from-the-flag');
  });

  it.each([
    ['2,10', 0.0004, '120 tokens, $0.0004.'],
    ['', null, 'is unknown, so PATCHPILOT_MAX_USD cannot hold'],
  ])('has its cost told, at the price %j', async (price, costUsd, words) => {
    const { env } = await modelPlaying(calls(call('give_up', { reason: 'It adds.' })));
    const settings = { ...env, PATCHPILOT_MODEL_PRICE: price, PATCHPILOT_MAX_USD: '1' };

    const result = await patchpilotJson(await folderOf(SUM), ['run', '`sum` is wrong'], { env: settings });

    expect(result).toMatchObject({ json: { costUsd }, stderr: expect.stringContaining(words) });
  });

  it('that declares a fix and changes nothing gets exit status 1', async () => {
    const claims = calls(call('submit_fix', { cause: 'None.', title: 'Fix it', change: 'It is fixed.' }));
    const { env } = await modelPlaying(writesTest, claims, calls(call('give_up', { reason: 'It is fixed.' })));

    const result = await patchpilotJson(await folderOf(SUM), ['run', '`sum.sh` is wrong'], { env });

    expect(result).toMatchObject({ status: 1, json: { outcome: 'unresolved', patch: null } });
  });

  it('has its questions shown', async () => {
    const { env } = await modelPlaying(calls(call('give_up', { reason: 'It adds.', questions: ['Which numbers?'] })));

    const { status, stdout } = await patchpilot(await folderOf(SUM), ['run', '`sum.sh` is wrong'], { env });

    expect(status).toBe(1);
    expect(stdout).toMatch(/\(not_reproduced\).*- Which numbers\?/s);
  });

  it('is never called under --no-llm-repair', async () => {
    const { env, requests } = await modelPlaying(fixesSum);

    const { json } = await patchpilotJson(await folderOf(SUM), ['run', issueQuoting(WRONG), '--no-llm-repair'], {
      env,
    });

    expect(json.outcome).toBe('unresolved');
    expect(requests).toEqual([]);
  });
});

describe("the user's checkout", () => {
  it.each([
    ['verified', RIGHT],
    ['unresolved', WRONG],
  ])('is the base, uncommitted work included, and is as it was after a run that is %s', async (outcome, diff) => {
    const folder = await repositoryOf({ ...SUM, 'sum.sh': 'an older sum\n' });
    writeFiles(folder, { 'sum.sh': SUM['sum.sh'], 'staged.sh': 'true\n', 'notes.txt': 'mine\n' });
    git(folder, 'add', 'staged.sh');
    const [gitStatus, disk] = [git(folder, 'status', '--porcelain', '--branch'), stateOfDisk(folder)];

    const { json, stderr } = await patchpilotJson(folder, ['run', issueQuoting(diff)]);

    expect(json).toMatchObject({ outcome, trace: expect.stringContaining(join(folder, '.patchpilot/traces/')) });
    expect(stderr).toMatch(/Base: the working tree \(trunk at \w+\), with uncommitted changes/);
    expect(stateOfDisk(folder)).toEqual({ ...disk, '.patchpilot': expect.anything() });
    expect(git(folder, 'status', '--porcelain', '--branch')).toBe(gitStatus);
  });

  it('is not run on when its configuration has a mistake', async () => {
    const folder = await folderOf({ ...FILES, '.github/patchpilot.yml': 'test: sh test/run.sh\nimgae: acme/ci:3\n' });

    const { status, stderr } = await patchpilot(folder, ['run', 'issue.md']);

    expect(status).toBe(2);
    expect(stderr).toContain('.github/patchpilot.yml, line 2: there is no setting `imgae`');
    expect(existsSync(join(folder, '.patchpilot'))).toBe(false);
  });
});

describe('the local sandbox', () => {
  const env = { PATCHPILOT_SANDBOX: undefined };

  it('warns when it is chosen', async () => {
    const { stderr } = await patchpilot(await folderOf(SUM), ['run', 'bug', '--sandbox', 'local'], { env });

    expect(stderr).toMatch(/^Warning: The local sandbox .* unisolated/);
  });

  it('is no fallback for a missing Docker, even if a tracked .env asks for it', async () => {
    const folder = await repositoryOf({ ...FILES, '.env': 'PATCHPILOT_SANDBOX=local\n' });

    const result = await patchpilotJson(folder, ['run', 'issue.md', '--yes'], { env });

    expect(result).toMatchObject({ status: 2, json: { error: { code: 'sandbox_unavailable' } } });
    expect(sumIn(folder)).toBe(SUM['sum.sh']);
  });
});

it('writes a README that holds a long fence and a closing tag intact', async () => {
  const readme = 'Sum\n````\n</details>\n';
  const diff = `${RIGHT}--- a/README.md\n+++ b/README.md\n@@ -1 +1,3 @@\n Sum\n+\`\`\`\`\n+</details>\n`;
  const folder = await folderOf({ ...SUM, 'README.md': 'Sum\n', 'issue.md': `Wrong sum\n\n~~~diff\n${diff}~~~\n` });

  await patchpilot(folder, ['run', 'issue.md', '--yes']);

  expect(readFileSync(join(folder, 'README.md'), 'utf8')).toBe(readme);
});
