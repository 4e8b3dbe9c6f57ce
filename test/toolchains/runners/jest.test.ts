import { describe, expect, it } from '@jest/globals';
import { manifest, messageFor, nodeTests, run, statuses } from '../project.js';

describe('jest', () => {
  it('reads every test of every file, whatever --bail says', async () => {
    const result = await run('npm test', {
      'package.json': manifest('NODE_OPTIONS=--no-warnings jest --bail 1 --colors -i', { jest: { bail: true } }),
      'broken.js': 'const a = ;',
      'a.test.js': `
        describe('sum', () => test.each(['a b', 'a c'])('p[%s]', (x) => expect(x).toBe('a b')));
        test.skip('later', () => {});
        test.todo('some day');
        test('own', () => nope);
        test('json', () => JSON.parse('{'));`,
      'hook.test.js': `afterAll(() => { throw new Error('leak'); }); test('a', () => {});`,
      'module.test.js': `require('./new.js');`,
      'source.test.js': `require('./broken.js');`,
      'syntax.test.js': 'const a = ;',
    });
    expect(statuses(result)).toEqual({
      'a.test.js::sum > p[a b]': 'passed',
      'a.test.js::sum > p[a c]': 'failed',
      'a.test.js::later': 'skipped',
      'a.test.js::some day': 'skipped',
      'a.test.js::own': 'own mistake',
      'a.test.js::json': 'failed',
      'hook.test.js::a': 'passed',
      'hook.test.js': 'failed',
      'module.test.js': 'failed',
      'source.test.js': 'failed',
      'syntax.test.js': 'own mistake',
    });
    expect(messageFor(result, 'a.test.js::sum > p[a c]')).toMatch(
      /Expected: "a b"\nReceived: "a c"\n.*a\.test\.js:2:\d+\)?$/,
    );
    expect(messageFor(result, 'hook.test.js')).toContain('leak');
    expect(messageFor(result, 'syntax.test.js')).toMatch(/^SyntaxError: syntax\.test\.js/);
    expect(result.output).toMatch(/Tests: +3 failed/);
  });

  it("reads several runs, and leaves a script's own report and reporters working", async () => {
    const script = 'jest --json --outputFile=out.json a.test && jest --reporters=default -- a.test && cat out.json';
    const result = await run('npm test', {
      'package.json': manifest(script),
      'a.test.js': `test('adds', () => {});`,
      'b.test.js': `test('is not chosen', () => {});`,
    });
    expect(statuses(result)).toEqual({ 'a.test.js::adds': 'passed', 'a.test.js::adds (2)': 'passed' });
    expect(result.output).toContain('"numPassedTests":1');
  });

  it.each([
    ['no tests', 'jest --passWithNoTests', {}, []],
    ['no tests, which it minds', 'jest', {}, []],
    ['a broken configuration', 'jest', { jest: { preset: 'no-such-preset' } }, null],
  ])('tells what a run with %s means', async (_, script, settings, tests) => {
    expect((await run('npm test', { 'package.json': manifest(script, settings) })).tests).toEqual(tests);
  });

  it('fails a file that ends the process', async () => {
    const result = await run('npm test', {
      'package.json': manifest('jest -i'),
      'a.test.js': `test('adds', () => process.exit(0));`,
    });
    expect(statuses(result)).toEqual({ 'a.test.js': 'failed' });
  });

  it('ignores node:test when a test loads or starts it', async () => {
    const result = await run('npm test', {
      'package.json': manifest('jest -i'),
      'a.test.js': `require('node:test'); test('outer', () => { require('child_process').execSync('node b.js'); });`,
      'b.js': nodeTests(`test('inner', () => {});`),
    });
    expect(statuses(result)).toEqual({ 'a.test.js::outer': 'passed' });
  });
});
