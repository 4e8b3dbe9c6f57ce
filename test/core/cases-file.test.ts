import { expect, it } from '@jest/globals';
import { parseCases } from '../../src/core/cases-file.js';
import { isSameJson } from '../../src/core/exact-json.js';

const ONE = '{"name": "é", "input": 1.0, "expected": 12345678901234567890}';
const parse = (text: string | Buffer) => parseCases(Buffer.from(text), 'cases.json');

it.each([
  ['a list with a BOM and CRLF', `\ufeff[\r\n${ONE}\r\n]`],
  ['UTF-16', Buffer.from(`\ufeff[${ONE}]`, 'utf16le')],
  ['a list under a key', `{"Cases": [${ONE}]}`],
  ['an object by name, in other spellings', '{"é": {"INPUT": 1.0, "expected_output": 12345678901234567890}}'],
])('reads %s, with its numbers as written', (_, text) => {
  expect(parse(text)).toEqual([{ name: 'é', input: '1.0', expected: '12345678901234567890' }]);
});

it('reads one case a line, and keeps namesakes apart', () => {
  expect(parse(`${ONE}\n\n{"name": "é", "input": null, "error": "no"}\n`)[1]).toEqual({
    name: 'é (2)',
    input: 'null',
    expected: null,
    error: 'no',
  });
});

it.each([
  ['', 'holds no cases'],
  ['[\n{"input": 1 "expected": 2}]', 'is not JSON, on line 2'],
  ['[{"expected": 1}]', 'case 1 has no `input`'],
  [`[${ONE}, {"input": 1}]`, 'case 2 has neither'],
  [`[${Array(1001).fill(ONE)}]`, 'more than 1000 cases'],
])('refuses a bad file (%#)', (text, words) => {
  expect(() => parse(text)).toThrow(words);
});

it.each([
  ['{"a": 1, "b": 2.0}', '{"b": 2, "a": 1}', true],
  ['[1, 2]', '[2, 1]', false],
  ['"1"', '1', false],
  ['12345678901234567890', '12345678901234567891', false],
])('whether %s is %s: %s', (a, b, expected) => {
  expect(isSameJson(a, b)).toBe(expected);
});
