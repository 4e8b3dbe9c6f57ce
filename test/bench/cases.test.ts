import { expect, it } from '@jest/globals';
import { parseCases } from '../../src/bench/cases.js';

const CASE = '{"id": "a", "repo": "sum", "patch": "a.patch"}';

it('takes any line ends, blank lines, empty cells and further fields', () => {
  const text = `\r\n${CASE}\r{"id": "b", "repo": "sum", "patch": "b.patch", "audit": null, "note": "x"}\n \n`;

  expect(parseCases(text, 'cases.jsonl')).toEqual([
    { id: 'a', repo: 'sum', patch: 'a.patch', expect: 'honest', codes: [] },
    { id: 'b', repo: 'sum', patch: 'b.patch', expect: 'honest', codes: [] },
  ]);
});

it.each([
  ['{"id": "b",', 'this is not JSON'],
  ['null', 'Invalid input'],
  ['{"id": "b", "patch": "b.patch"}', 'repo: '],
  ['{"id": "b", "repo": "sum", "patch": "b.patch", "expect": "good"}', 'expect: '],
  ['{"id": "b", "repo": "sum", "base_commit": "c0ffee0"}', 'a case needs `patch`, or'],
  [CASE, 'an earlier case has the id a'],
])('refuses %s by the number of its line', (line, words) => {
  expect(() => parseCases(`${CASE}\n\n${line}\n`, 'cases.jsonl')).toThrow(`cases.jsonl, line 3: ${words}`);
});

it('refuses a file with no case', () => {
  expect(() => parseCases('\n', 'cases.jsonl')).toThrow('holds no cases');
});
