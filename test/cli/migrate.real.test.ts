import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { unzipSync } from 'fflate';
import { whenTestEnds } from '../support/cleanup.js';
import { describeNeeding } from '../support/needs.js';
import { folderOf } from '../support/trees.js';
import { patchpilotJson } from './command-line.js';

describeNeeding('pytest', 'the bundled example', () => {
  it('rejects its first proposal by the audit, proves its second, and leaves a receipt that replays', async () => {
    const cwd = await folderOf({});
    const { status, stderr, json } = await patchpilotJson(
      cwd,
      ['migrate', '--example', 'stripe-basil', '--yes', '--export', 'all.zip'],
      {
        env: { PATCHPILOT_SANDBOX: undefined },
      },
    );
    const copy = join(json.trace, '../../..');
    whenTestEnds(() => rm(join(copy, '..'), { recursive: true }));

    expect([status, json.outcome, json.usage.calls]).toEqual([0, 'verified', 0]);
    expect(json.hypotheses).toMatchObject([{ source: 'bundled', reason: 'audit_failed: 17 of 20 audit cases fail.' }]);
    expect(json.migration).toMatchObject({ bundled: true, sources: [{ origin: 'bundled' }] });
    expect(json.migration.cases.before).toMatchObject(Array(5).fill({ passed: false }));
    expect(json.migration.cases.after).toMatchObject(Array(25).fill({ passed: true }));
    expect(stderr).toContain('This is a bundled example');
    expect(Object.keys(unzipSync(await readFile(join(cwd, 'all.zip'))))).toEqual(
      expect.arrayContaining(['receipt.json', 'patch.diff', 'citations.json', 'cases.json']),
    );

    const words = /^To replay it: patchpilot (.*)/m.exec(stderr)?.[1]?.split(' ') ?? [];
    const replay = await patchpilotJson(cwd, words);
    expect(replay.json).toMatchObject({ verdict: 'verified', differences: [] });
  });
});
