import { expect, it } from '@jest/globals';
import { failedHypotheses } from '../../src/core/findings.js';
import { hashPatch } from '../../src/core/patch.js';
import { givenLead } from '../../src/repair/leads.js';
import {
  fixDiff,
  memoryStore,
  newFileDiff,
  pagerWith,
  play,
  ROUNDED_UP,
  type Scene,
  TEST_DIFF,
} from '../support/engine.js';
import { COUNTER, JS_TEST_DIFF, jsFixDiff, SPECIAL_CASE } from './counter.js';

/** A model and a publisher are at hand, and must stay unused. */
async function verify(diff: string, scene: Scene = {}) {
  const tree = await pagerWith(scene.files);
  const givenPatch = await givenLead('A patch', () => tree.applyDiff(Buffer.from(diff)));
  const played = await play({ ...scene, task: { goal: 'verify', givenPatch }, turns: [] });
  expect([played.proposals, played.requests, played.auditorRequests]).toEqual([[], [], []]);
  expect(played.state.candidates).toHaveLength(1);
  return { ...played, patch: givenPatch.patch, verdict: played.state.candidates[0]?.verdict };
}

it('verifies a patch as it is, stray files and all', async () => {
  const { ending, verdict, patch } = await verify(fixDiff(ROUNDED_UP) + TEST_DIFF + newFileDiff('notes.txt', 'x\n'));
  expect(ending.outcome).toBe('verified');
  expect(verdict).toMatchObject({ verdict: 'verified', patchHash: hashPatch(patch) });
  expect(verdict?.warnings).toContainEqual({ code: 'untested_hunk', message: expect.stringContaining('notes.txt') });
});

it('names a suspicion in its ending', async () => {
  const { ending } = await verify(jsFixDiff(SPECIAL_CASE) + JS_TEST_DIFF, COUNTER);
  expect(ending).toMatchObject({ outcome: 'verified', reason: expect.stringMatching(/look closely.*src\/count\.js/) });
});

it.each([
  ['a wrong fix', fixDiff('$1 / $2 + 0') + TEST_DIFF, 'still_failing', 1],
  ['a fix without a test', fixDiff(ROUNDED_UP), 'no_failing_test', 1],
  ['a workflow', TEST_DIFF + newFileDiff('.github/workflows/ci.yml', 'x\n'), 'protected_path', 0],
  ['a path that the repository protects', TEST_DIFF + newFileDiff('vendor/a', 'x\n'), 'protected_path', 0],
  ['a path outside the tree', newFileDiff('../a', 'x\n'), 'protected_path', 0],
  ['a diff that does not apply', fixDiff(ROUNDED_UP).replace('pages()', 'count()'), 'patch_invalid', 0],
])('rejects %s, and starts a sandbox only if it must', async (_, diff, code, snapshotsMade) => {
  const { ending, verdict, snapshots, state } = await verify(diff, { settings: { protectedPaths: ['vendor/'] } });
  expect(verdict).toMatchObject({ verdict: 'rejected', reasons: [{ code }] });
  expect(ending).toMatchObject({ outcome: 'unresolved', reason: verdict?.reasons[0]?.message });
  expect([snapshots.made, failedHypotheses(state)]).toEqual([snapshotsMade, []]);
});

it.each([
  ['setup_failed', { settings: { testCommand: 'no-such-runner' } }],
  ['no_test_command', { settings: { testCommand: null } }],
  ['timeout', { settings: { testCommand: 'sleep 100' }, limits: { commandTimeoutMs: 100 } }],
])('is inconclusive with %s', async (code, scene) => {
  const { ending, verdict } = await verify(fixDiff(ROUNDED_UP) + TEST_DIFF, scene);
  expect(verdict).toMatchObject({ verdict: 'inconclusive', reasons: [{ code }] });
  expect(ending.outcome).toBe('setup_failed');
});

it('comes to the same verdict from any event of its log', async () => {
  const diff = fixDiff(ROUNDED_UP) + TEST_DIFF;
  const whole = await verify(diff);
  for (const { seq } of whole.events.filter(({ type }) => type !== 'command_ran' && type !== 'step_started')) {
    const { verdict } = await verify(diff, { store: memoryStore(whole.events.slice(0, seq)) });
    expect({ seq, verdict }).toEqual({ seq, verdict: whole.verdict });
  }
});
