import { expect, it } from '@jest/globals';
import { testProgramsCommand } from '../../../src/toolchains/runners/test-programs.js';
import { describeNeeding } from '../../support/needs.js';
import { verifiesOnline } from '../../support/toolchain-story.js';
import { run, statuses } from '../project.js';

describeNeeding(['maven', 'registries'], 'Maven', () => {
  it('installs, and verifies a fix offline', () => verifiesOnline('maven'), 900_000);
});

describeNeeding(['gradle', 'registries'], 'Gradle', () => {
  it('installs, and verifies a fix offline', () => verifiesOnline('gradle'), 900_000);
});

describeNeeding('maven', 'Java with no build tool', () => {
  it('runs each test class that has a main, with assertions on', async () => {
    const main = (name: string, code: string) => `class ${name} { public static void main(String[] a) { ${code} } }`;
    const result = await run(testProgramsCommand('java'), {
      'my src/App.java': main('App', 'System.exit(9);'),
      'test/SumTest.java': `package shop;\n${main('SumTest', '')}`,
      'TestProduct.java': main('TestProduct', 'assert false;'),
    });
    expect(statuses(result)).toEqual({
      '(build)': 'passed',
      'TestProduct.java::TestProduct': 'failed',
      'test/SumTest.java::SumTest': 'passed',
    });
  });
});
