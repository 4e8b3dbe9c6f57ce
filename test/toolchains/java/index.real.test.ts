import { expect, it } from '@jest/globals';
import { testProgramsCommand } from '../../../src/toolchains/runners/test-programs.js';
import { machineProxy } from '../../support/machine-proxy.js';
import { describeNeeding } from '../../support/needs.js';
import { localProvider } from '../../support/sandboxes.js';
import { verifiesOnline } from '../../support/toolchain-story.js';
import { baselineOf } from '../baseline.js';
import { run, statuses } from '../project.js';

describeNeeding(['maven', 'registries'], 'Maven', () => {
  it('installs, and verifies a fix offline', () => verifiesOnline('maven'), 900_000);
});

describeNeeding(['gradle', 'registries'], 'Gradle', () => {
  it('installs, and tests the patched source offline', async () => {
    const pages = (count: string) => `class Pages { static int count(int items, int size) { return ${count}; } }`;
    const check = (name: string, items: number, count: number) =>
      `@org.junit.jupiter.api.Test void ${name}() { assert Pages.count(${items}, 10) == ${count}; }`;
    const files = {
      'settings.gradle': "rootProject.name = 'pages'",
      'gradle.properties': 'org.gradle.jvmargs=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC',
      'build.gradle': `plugins { id 'java' }
repositories { mavenCentral() }
dependencies {
  testImplementation 'org.junit.jupiter:junit-jupiter:5.10.2'
  testRuntimeOnly 'org.junit.platform:junit-platform-launcher'
}
test { useJUnitPlatform() }`,
      'src/main/java/Pages.java': pages('items / size'),
      'src/test/java/PagesTest.java': `class PagesTest { ${check('full', 20, 2)} ${check('partial', 21, 3)} }`,
    };
    const patch = { 'src/main/java/Pages.java': pages('items / size + 1') };
    const { run: result } = await baselineOf(files, patch, localProvider({ proxy: machineProxy() }));

    expect(statuses(result)).toEqual({
      '(build)': 'passed',
      'src/test/java/PagesTest.java::full': 'failed',
      'src/test/java/PagesTest.java::partial': 'passed',
    });
  }, 900_000);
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
