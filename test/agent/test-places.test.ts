import { expect, it } from '@jest/globals';
import { testsFor } from '../../src/agent/test-places.js';
import { stateAfter } from '../engine/states.js';
import { treeOf } from '../support/trees.js';

const FILES = {
  'lib.rs': 'fn wrap() {}',
  'tests/wrap.rs': 'wrap()',
  'near.rs': 'fill()',
  'once.rs': 'wrap()',
  'twice.rs': 'wrap(wrap())',
};
const wrap = { name: 'wrap', kind: 'function' as const, parent: null, line: 1, endLine: 1, score: 1, why: '' };

it.each([
  [
    'those that ran and use the function, the most first',
    ['near.rs', 'once.rs', 'twice.rs'],
    ['twice.rs', 'once.rs', 'near.rs'],
  ],
  ['the file itself, if tests ran in it', ['twice.rs', 'lib.rs'], ['lib.rs', 'twice.rs']],
  ['any that is named as a test, if no file is known to have run', [], ['tests/wrap.rs']],
])('offers as places for a test %s', async (_, ran, places) => {
  const tests = ran.map((file) => ({ id: file, file, name: 't', status: 'passed' as const }));
  const baseline = { command: 'test', run: { exitCode: 0, output: '', durationMs: 1, tests } };
  const around = {
    path: 'lib.rs',
    imports: [],
    importCount: 0,
    importedBy: [],
    importerCount: 0,
    tests: ['tests/wrap.rs', 'near.rs'],
  };
  const state = stateAfter([
    { type: 'prepared', image: null, baseline, problem: null },
    { type: 'mapped', neighbourhoods: [around] },
  ]);
  expect(await testsFor(await treeOf(FILES), { path: 'lib.rs', score: 1, why: '', functions: [wrap] }, state)).toEqual(
    places,
  );
});
