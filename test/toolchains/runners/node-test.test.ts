import { describe, expect, it } from '@jest/globals';
import { HANG_LIMIT, manifest, messageFor, nodeTests, run, statuses } from '../project.js';

describe('node:test', () => {
  it('names tests by file and suites, and keeps namesakes apart', async () => {
    const result = await run('node --test', {
      'test/a b.js': nodeTests(`
        describe('sum', () => describe('of two', () => test('adds', () => {})));
        test('twin', () => {});
        test('twin', () => assert.fail());
        test('twin (2)', () => {});
        test('', () => {});
        test.skip('later', () => {});
        test('some day', { todo: true }, () => assert.fail());
        require('../shared.js');`),
      'shared.js': nodeTests(`test('declared elsewhere', () => {});`),
    });
    expect(statuses(result)).toEqual({
      'test/a b.js::sum > of two > adds': 'passed',
      'test/a b.js::twin': 'passed',
      'test/a b.js::twin (2)': 'failed',
      'test/a b.js::twin (2) (2)': 'passed',
      'test/a b.js::<anonymous>': 'passed',
      'test/a b.js::later': 'skipped',
      'test/a b.js::some day': 'skipped',
      'test/a b.js::declared elsewhere': 'passed',
    });
  });

  it("tells the assertion, its values and the repository's frames, briefly", async () => {
    const result = await run('node --test', {
      'a.test.js': nodeTests(`test('adds', () => assert.strictEqual(1, 2, 'bad sum'));
        test('long', () => { throw new Error('x'.repeat(100000)); });`),
    });
    const message = messageFor(result, 'a.test.js::adds');
    expect(message).toMatch(/bad sum.*\(a\.test\.js:2:\d+\)\nexpected: 2\nactual: 1$/s);
    expect(message).not.toMatch(/node:|probe|\.cjs/);
    expect(messageFor(result, 'a.test.js::long')?.length).toBeLessThan(2100);
  });

  it('shows failing hooks, and parents that fail by themselves', async () => {
    const result = await run('node --test', {
      'test/before.js': nodeTests(`describe('s', () => { before(() => assert.fail('no db')); test('a', () => {}); });`),
      'test/after.js': nodeTests(`describe('s', () => { after(() => assert.fail('leak')); test('a', () => {}); });`),
      'test/root.js': nodeTests(`after(() => assert.fail()); test('a', () => {});`),
      'test/late.js': nodeTests(`test('a', () => { setImmediate(() => Promise.reject(new Error('late'))); });`),
      'test/parents.js': nodeTests(`
        test('guilty', async (t) => { await t.test('child', () => {}); assert.fail(); });
        test('innocent', (t) => t.test('child', () => assert.fail()));`),
    });
    expect(statuses(result)).toEqual({
      'test/before.js::s > a': 'failed',
      'test/after.js::s > a': 'passed',
      'test/after.js': 'failed',
      'test/root.js::a': 'passed',
      'test/root.js': 'failed',
      'test/late.js::a': 'passed',
      'test/late.js': 'failed',
      'test/parents.js::guilty': 'failed',
      'test/parents.js::guilty > child': 'passed',
      'test/parents.js::innocent': 'passed',
      'test/parents.js::innocent > child': 'failed',
    });
    expect(messageFor(result, 'test/before.js::s > a')).toContain('no db');
    expect(messageFor(result, 'test/after.js')).toContain('leak');
  });

  it('gives one result for a file that has no tests, crashes or exits early', async () => {
    const result = await run('node --test', {
      'test/helper.js': 'module.exports = 1;',
      'test/script-exits.js': 'process.exit(0);',
      'test/script-fails.js': `require('assert').strictEqual(1, 2);`,
      'test/script-prints.js': `console.error('wanted 2'); process.exit(1);`,
      'test/exits.js': nodeTests(`test('a', () => {}); test('b', () => process.exit(0));`),
      'test/exits-on-load.js': nodeTests(`process.exit(0); test('a', () => {});`),
      'test/killed.js': nodeTests(`test('a', () => {}); test('b', () => process.kill(process.pid, 'SIGKILL'));`),
    });
    expect(statuses(result)).toEqual({
      'test/helper.js': 'passed',
      'test/script-exits.js': 'passed',
      'test/script-fails.js': 'failed',
      'test/script-prints.js': 'failed',
      'test/exits.js': 'failed',
      'test/exits-on-load.js': 'failed',
      'test/killed.js': 'failed',
    });
    expect(messageFor(result, 'test/script-fails.js')).toContain('1 !== 2');
    expect(messageFor(result, 'test/script-prints.js')).toContain('wanted 2');
    expect(messageFor(result, 'test/killed.js')).toContain('SIGKILL');
  });

  it("tells a test's own mistakes from what the source lacks or gets wrong", async () => {
    const result = await run('node --test', {
      'lib.mjs': 'export const one = 1;',
      'broken.js': 'const a = ;',
      'careless.js': 'module.exports = () => nope;',
      'test/syntax.js': 'const a = ;',
      'test/syntax é.mjs': 'const a = ;',
      'test/undefined é.mjs': 'nope();',
      'test/export.mjs': `import { two } from '../lib.mjs';`,
      'test/module.js': `require('../new.js');`,
      'test/source.js': `require('../broken.js');`,
      'test/inside.js': nodeTests(`
        test('own', () => nope);
        test('source', () => require('../careless.js')());
        test('json', () => JSON.parse('{'));
        test('attribute', () => assert.nope());`),
    });
    expect(statuses(result)).toEqual({
      'test/syntax.js': 'own mistake',
      'test/syntax é.mjs': 'own mistake',
      'test/undefined é.mjs': 'own mistake',
      'test/export.mjs': 'failed',
      'test/module.js': 'failed',
      'test/source.js': 'failed',
      'test/inside.js::own': 'own mistake',
      'test/inside.js::source': 'failed',
      'test/inside.js::json': 'failed',
      'test/inside.js::attribute': 'failed',
    });
    expect(messageFor(result, 'test/module.js')).toContain("Cannot find module '../new.js'");
  });

  it.each([
    'node --test --test-reporter=spec',
    'node --test --test-reporter=tap --test-reporter-destination=stdout',
    'NODE_OPTIONS=--no-warnings node --test',
    'node test/a.js',
    'cd test && node --test a.js',
    'node run.js',
  ])('reads the script `%s`, and leaves its output to people', async (script) => {
    const result = await run('npm test', {
      'package.json': manifest(script),
      'run.js': `require('node:test').run({ files: ['test/a.js'] }).on('test:pass', (t) => console.log(t.name)).resume();`,
      'test/a.js': nodeTests(`test('adds', () => {});`),
    });
    expect([result.exitCode, statuses(result)]).toEqual([0, { 'test/a.js::adds': 'passed' }]);
    expect(result.output).toContain('adds');
  });

  it('reports the crash of a file that is run directly', async () => {
    const result = await run('node a.js', { 'a.js': nodeTests(`test('a', () => {}); require('./new.js');`) });
    expect(statuses(result)).toEqual({ 'a.js': 'failed' });
    expect(messageFor(result, 'a.js')).toContain('Cannot find module');
  });

  it('keeps what finished before a hang', async () => {
    const files = { 'a.test.js': nodeTests(`test('quick', () => {}); test('loops', () => { for (;;); });`) };
    const result = await run('node --test', files, HANG_LIMIT);
    expect([result.exitCode, statuses(result)]).toEqual([
      null,
      { 'a.test.js::quick': 'passed', 'a.test.js': 'failed' },
    ]);
    expect(messageFor(result, 'a.test.js')).toContain('"loops"');
  });

  it.each(['node --test a.js', 'node a.js'])('ignores a runner that a test starts, under `%s`', async (command) => {
    const result = await run(command, {
      'a.js': nodeTests(`test('outer', () => {
        assert.match(require('child_process').execSync('env -u NODE_TEST_CONTEXT node --test b.js') + '', /inner/);
      });`),
      'b.js': nodeTests(`test('inner', () => {});`),
    });
    expect(statuses(result)).toEqual({ 'a.js::outer': 'passed' });
  });
});
