import { beforeAll, describe, expect, it } from '@jest/globals';
import type { RunEvent } from '../../src/core/events.js';
import { failedHypotheses, provedCandidate } from '../../src/core/findings.js';
import { statusComment } from '../../src/report/status.js';
import { contentsOf, memoryStore, play, type Scene, uses } from '../support/engine.js';

const SCENE: Scene = {
  files: {
    'src/half.js': 'exports.half = (n) => Math.floor(n / 2);\n',
    'test/half.test.js': `const assert = require('node:assert');
const { test } = require('node:test');
const { half } = require('../src/half.js');

test('even', () => {
  assert.equal(half(4), 2);
});
`,
  },
  settings: { testCommand: 'node test/half.test.js' },
  task: { title: 'Halves are too small', body: '`half(3)` returns 1, expected 2.' },
  limits: { searchBudgetMs: 150_000, searchBudgetWithModelMs: 150_000 },
};

describe('an issue with an example, and no model', () => {
  let run: Awaited<ReturnType<typeof play>>;
  beforeAll(async () => {
    run = await play(SCENE);
  });

  /** The log up to the search's result, as if the run had had this model. */
  function searchedWith(model: string | null, changes: object = {}) {
    const events = run.events.slice(0, run.events.findIndex(({ type }) => type === 'searched') + 1);
    const changed = (event: RunEvent) =>
      event.type === 'run_started' ? { ...event, model } : event.type === 'searched' ? { ...event, ...changes } : event;
    return memoryStore(events.map(changed));
  }

  it('is fixed by the search, with a test from its own words and no attempt', () => {
    const files = contentsOf(run.proposals[0]?.patch);

    expect(files['src/half.js']).toBe('exports.half = (n) => Math.ceil(n / 2);\n');
    expect(files['test/half.test.js']).toContain('half(3)');
    expect(run.state.attempts).toBe(0);
  });

  it('gets a pull request that says where the fix came from, and how thin the evidence is', () => {
    const body = run.proposals[0]?.body('abc');

    expect(run.proposals[0]?.title).toBe('Use ceil instead of floor in half');
    expect(body).toContain('A search found this edit, and no model wrote it');
    expect(body).toMatch(/These pass the same tests.*Math\.round/);
    expect(body).toMatch(/different edits? pass.*one failing example is all the evidence/s);
  });

  it('goes on after a restart without searching again, and lets a model pick among the finds', async () => {
    const turns = [uses('choose_edit', { edit: 2, reason: 'It rounds.' })];
    const { state, events, toldBefore } = await play({ ...SCENE, store: searchedWith('scripted/model'), turns });

    expect(events.filter(({ type }) => type === 'searched')).toHaveLength(1);
    expect(toldBefore(0)).toMatch(/Edit 1:.*Math\.ceil.*Edit 2:.*Math\.round/s);
    expect(contentsOf(provedCandidate(state)?.patch)['src/half.js']).toContain('Math.round');
    expect(state.attempts).toBe(0);
  });

  it('goes on to an attempt when the model rejects every find', async () => {
    const turns = [uses('choose_edit', { edit: 0, reason: 'No.' }), uses('give_up', { reason: 'Too hard.' })];
    const { state } = await play({ ...SCENE, store: searchedWith('scripted/model'), turns });

    expect(state).toMatchObject({ attempts: 1, candidates: [], ending: { outcome: 'unresolved' } });
    expect(statusComment(state)).toMatch(/Tried \d+ small edits; the model turned down/);
  });

  it('makes one line, and no hypothesis, of a find that the proof rejects', async () => {
    const [find] = run.state.search?.finds ?? [];
    const finds = [{ ...find, patch: run.state.reproduction?.test }];
    const { state } = await play({ ...SCENE, store: searchedWith(null, { finds }) });

    expect(state.candidates).toMatchObject([{ verdict: { verdict: 'rejected' } }]);
    expect(failedHypotheses(state)).toEqual([]);
    expect(statusComment(state).match(/.*Tried \d+ small edits.*/g)).toEqual([expect.stringContaining('full proof')]);
  });
});

it.each<[string, Scene, string]>([
  ['only a test is asked for', { task: { ...SCENE.task, goal: 'reproduce' } }, 'reproduced'],
  ['its budget is 0', { limits: { searchBudgetMs: 0 } }, 'unresolved'],
  ['the example does not fail', { task: { body: '`half(6)` returns 2, expected 3.' } }, 'not_reproduced'],
])('does not search when %s', async (_, scene, outcome) => {
  const { state } = await play({ ...SCENE, ...scene });

  expect(state).toMatchObject({ search: null, candidates: [], ending: { outcome } });
});

it('does not search, with no model, for whatever would hide a crash', async () => {
  const half = "exports.half = (n) => {\n  if (n < 0) throw new RangeError('negative');\n  return n / 2;\n};\n";
  const task = { title: 'half crashes', body: '`half(-1)` throws a RangeError.' };

  const { state } = await play({ ...SCENE, files: { ...SCENE.files, 'src/half.js': half }, task });

  expect(state).toMatchObject({ reproduction: { origin: 'crash' }, search: null, ending: { outcome: 'unresolved' } });
});

it('rejects a fix that mends another failing test than the one that the issue names', async () => {
  const more = "test('rounds_up', () => assert.equal(half(3), 2));\ntest('other', () => assert.equal(half(), 0));\n";
  const files = { ...SCENE.files, 'test/half.test.js': SCENE.files?.['test/half.test.js'] + more };
  const content = 'exports.half = (n = 0) => Math.floor(n / 2);\n';
  const turns = [
    uses('write_file', { path: 'src/half.js', content }),
    uses('submit_fix', { cause: 'No default.', title: 'Default to 0', change: 'It has one.' }),
  ];

  const task = { title: '`rounds_up` fails', body: '' };
  const { state } = await play({ ...SCENE, files, task, turns, limits: { attempts: 1 } });

  expect(failedHypotheses(state)).toMatchObject([
    { reasons: [{ code: 'still_failing', message: expect.stringContaining('rounds_up') }] },
  ]);
});
