import { once } from 'node:events';
import { describe, expect, it } from '@jest/globals';
import { PatchPilotError } from '../../src/core/errors.js';
import type { RunEvent } from '../../src/core/events.js';
import { failedHypotheses, inheritance } from '../../src/core/findings.js';
import { redactSecrets } from '../../src/core/redact.js';
import {
  addsOne,
  fenced,
  fixDiff,
  memoryStore,
  play,
  type Reply,
  ROUNDED_UP,
  roundsUp,
  TEST_DIFF,
  type Turn,
  uses,
  writesTest,
} from '../support/engine.js';

const looks = uses('read_file', { path: 'README.md' });
const neverAnswers: Turn = (_, signal) => once(signal, 'abort').then(() => Promise.reject(signal.reason));
const QUOTED = { body: fenced(fixDiff(ROUNDED_UP) + TEST_DIFF) };

describe('limits', () => {
  it('end the run when the steps before the first attempt are used up', async () => {
    const { ending } = await play({ turns: [looks, looks], limits: { steps: 2 } });
    expect(ending).toMatchObject({ outcome: 'unresolved', reason: expect.stringContaining('2 steps') });
  });

  it('give each attempt its own steps', async () => {
    const { state } = await play({ turns: [looks, writesTest, looks, looks, looks, roundsUp], limits: { steps: 2 } });
    expect(state).toMatchObject({
      attempts: 2,
      setbacks: [expect.stringContaining('2 steps')],
      ending: { outcome: 'verified' },
    });
  });

  it('share the tokens among all attempts, and keep what was found', async () => {
    const costly = (reply: Reply) => ({ ...reply, usage: { inputTokens: 8000, outputTokens: 500 } });
    const { ending, state } = await play({ turns: [costly(writesTest), costly(addsOne)], limits: { tokens: 24_000 } });
    expect(ending).toMatchObject({ outcome: 'unresolved', reason: expect.stringContaining('24,000 tokens') });
    expect(failedHypotheses(state)).toHaveLength(1);
  });

  it.each([
    ['a model call', { turns: [neverAnswers], task: { body: '' } }],
    ['a command', { settings: { testCommand: 'sleep 100' } }],
  ])('stop %s when the time is up', async (_, scene) => {
    const { ending, snapshots } = await play({ ...scene, limits: { runTimeoutMs: 200 } });
    expect(ending).toMatchObject({ outcome: 'unresolved', reason: expect.stringContaining('0.2 seconds') });
    expect(snapshots.disposed).toBe(snapshots.made);
  });

  it('take a time that is longer than any timer', async () => {
    const { ending } = await play({ task: { givenCheck: 'true' }, limits: { runTimeoutMs: 2 ** 40 } });
    expect(ending.outcome).toBe('no_change');
  });
});

describe('a failure around the run', () => {
  it('is an error and no hypothesis when the provider fails', async () => {
    const failure = new PatchPilotError('model_failed', 'The key was refused.', 'Set another.');
    const { ending, state, errors } = await play({ turns: [writesTest, () => Promise.reject(failure)] });
    expect(ending).toMatchObject({ outcome: 'error', reason: failure.message, remedy: failure.remedy });
    expect([errors, failedHypotheses(state)]).toEqual([[failure], []]);
  });

  it('is an error, with no further model call, when the sandbox disappears', async () => {
    const removesWorkspace = uses('run_command', { command: 'mv "$PWD" "$PWD.gone"' });
    const { ending, state, errors, requests } = await play({
      turns: [writesTest, removesWorkspace, roundsUp, roundsUp],
    });
    expect(ending.outcome).toBe('error');
    expect(errors).toMatchObject([{ code: 'sandbox_lost' }]);
    expect([requests.length, failedHypotheses(state)]).toEqual([3, []]);
  });

  it('leaves a proved fix to the next run when publishing fails', async () => {
    const publisher = () => Promise.reject(new PatchPilotError('github_failed', 'GitHub is down.', 'Retry.'));
    const first = await play({ turns: [writesTest, roundsUp], publisher });
    expect(first.ending.outcome).toBe('error');
    const { ending, requests } = await play({ task: inheritance(first.state), turns: [] });
    expect([ending.outcome, requests]).toEqual(['verified', []]);
  });

  it('leaves no gap in the numbers of the log when the store fails once', async () => {
    const store = memoryStore();
    const failure = new PatchPilotError('store_failed', 'The disk is full.', 'Free some space.');
    const append = (event: RunEvent) => (event.type === 'understood' ? Promise.reject(failure) : store.append(event));
    const { events } = await play({ store: { ...store, append } });
    expect(events).toMatchObject([{ seq: 1 }, { seq: 2 }, { seq: 3, outcome: 'error' }]);
  });
});

it.each(['understand', 'prepare', 'verify'])('is cancelled during %s, and leaves no sandbox', async (step) => {
  const controller = new AbortController();
  const { ending, state, proposals, snapshots, errors } = await play({
    task: QUOTED,
    signal: controller.signal,
    onEvent: (_, now) => void (now.step === step && controller.abort()),
  });
  expect(ending.outcome).toBe('cancelled');
  expect([proposals, errors, failedHypotheses(state)]).toEqual([[], [], []]);
  expect(snapshots.disposed).toBe(snapshots.made);
});

it('keeps a secret that a command prints from the log and the model', async () => {
  const secret = 'canary-0123456789-abcdefghij';
  const store = memoryStore();
  const { requests, toldBefore } = await play({
    files: { short: `key: ${secret}`, long: `${'.'.repeat(4000 - secret.length + 1)}${secret}${'.'.repeat(9000)}` },
    turns: [
      ...['cat short', 'cat long'].map((command) => uses('run_command', { command })),
      uses('give_up', { reason: 'No.' }),
    ],
    redact: redactSecrets([secret]),
    store,
  });
  expect(toldBefore(1)).toContain('key: [redacted]');
  expect(store.lines.join() + JSON.stringify(requests)).not.toContain('canary');
});
