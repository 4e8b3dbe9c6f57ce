import { readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { git, repositoryOf } from '../adapters/git/real-git.js';
import { folderOf } from '../support/trees.js';
import { patchpilot, patchpilotJson } from './command-line.js';

const SHOP = {
  'cart.js': "import { tax } from './rates.js';\nexport function total() {}\n",
  'rates.js': 'export function tax() {}\n',
  'vendor/lib.js': '',
};

describe('map', () => {
  it('prints symbols and both directions of imports, and leaves the folder as it was', async () => {
    const folder = await folderOf(SHOP);
    const { status, stdout } = await patchpilot(folder, ['map']);
    expect(stdout).toBe(
      'cart.js\n  2-2 function total\n  imports rates.js\n\nrates.js\n  1-1 function tax\n  imported by cart.js\n\n' +
        '2 source files, 2 symbols, 1 import.\nLeft out: 1 vendored.\n',
    );
    expect([status, readdirSync(folder)]).toEqual([0, ['cart.js', 'rates.js', 'vendor']]);
  });

  it('ranks for an issue, and keeps the map under PATCHPILOT_HOME', async () => {
    const home = await folderOf({});
    const folder = await folderOf({ ...SHOP, 'issue.md': '\ufeff# `tax()` is wrong\r\n' });
    const { json } = await patchpilotJson(folder, ['map', '--issue', 'issue.md'], { env: { PATCHPILOT_HOME: home } });
    expect(json).toMatchObject({
      files: [{ path: 'cart.js', symbols: [{ name: 'total' }], imports: ['rates.js'] }, { importedBy: ['cart.js'] }],
      ranking: [{ path: 'rates.js', score: expect.any(Number), why: expect.stringContaining('defines "tax"') }, {}],
    });
    expect(readdirSync(join(home, 'maps'))).toHaveLength(1);
    expect((await patchpilot(folder, ['map', '--issue', 'issue.md'])).stdout).toMatch(
      /^1\. rates\.js .*\n.*\n {2}1-1 tax: /,
    );
  });

  it.each([
    ['--repo', 'nowhere'],
    ['--issue', 'none.md'],
    ['--issue', ''],
  ])('refuses %s %j, in JSON too', async (...flags) => {
    const { status, json } = await patchpilotJson(await folderOf(SHOP), ['map', ...flags]);
    expect([status, json]).toMatchObject([2, { files: [], error: { code: 'usage' } }]);
  });
});

describe('bench locate', () => {
  it('scores at the base commit, knows nothing of later ones, and counts a case that cannot run as missed', async () => {
    const shop = await repositoryOf(SHOP);
    const commit = (subject: string) => {
      writeFileSync(join(shop, 'rates.js'), `${SHOP['rates.js']}// ${subject.length}\n`);
      git(shop, 'commit', '--all', '--message', subject);
      return git(shop, 'rev-parse', 'HEAD');
    };
    const row = { repo: 'acme/shop', base_commit: commit('Mend the rounding'), gold_files: ['rates.js'] };
    commit('Mend the overflow bug');
    const rows = [
      { ...row, id: 'past', issue: 'Rounding' },
      { ...row, id: 'future', issue: 'Overflow' },
      { ...row, id: 'two', issue: '`total` is wrong', gold_files: ['cart.js', 'rates.js'] },
      { ...row, id: 'lost', issue: 'x', base_commit: 'f'.repeat(40) },
    ];
    const folder = await folderOf({ 'cases.jsonl': rows.map((each) => JSON.stringify(each)).join('\r\n') });
    symlinkSync(shop, join(folder, 'acme__shop'));
    const args = ['bench', 'locate', 'cases.jsonl', '--repos', '.'];

    expect(await patchpilotJson(folder, args)).toMatchObject({
      status: 1,
      json: {
        total: 4,
        errors: 1,
        top1: 1,
        top5: 2,
        cases: [{ ranks: [1] }, { ranks: [null] }, { ranks: [1, 2] }, {}],
      },
    });
    expect(await patchpilot(folder, [...args, '--only', 'past', '--no-history'])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('top 5   0 of 1 (0.0%)'),
    });
  });
});
