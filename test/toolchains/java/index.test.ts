import { describe, expect, it } from '@jest/globals';
import { java } from '../../../src/toolchains/java/index.js';
import { projectOf } from '../../../src/toolchains/project.js';
import { treeOf } from '../../support/trees.js';

const projectWith = async (files: Record<string, string>) => projectOf(await treeOf(files));
const pom = (inside: string) => `<project>${inside}</project>`;
const wrapper = (version: string) => ({
  'gradle/wrapper/gradle-wrapper.properties': `distributionUrl=https\\://example.test/gradle-${version}-bin.zip`,
});

describe('the Java toolchain', () => {
  it.each<[string, Record<string, string>]>([
    ['maven:3.9-eclipse-temurin-17', { 'pom.xml': '<project' }],
    ['maven:3.9-eclipse-temurin-8', { 'pom.xml': pom('<source>1.7</source><!-- <source>21</source> -->') }],
    ['maven:3.9-eclipse-temurin-17', { 'pom.xml': pom('<maven.compiler.release>8</maven.compiler.release>') }],
    ['maven:3.9-eclipse-temurin-21', { 'pom.xml': '', 'a/pom.xml': pom('<java.version>19</java.version>') }],
    ['maven:3.9-eclipse-temurin-11', { 'pom.xml': pom('<source>8</source>'), '.sdkmanrc': 'java=11.0.2-tem' }],
    ['gradle:8-jdk21', { 'build.gradle.kts': 'languageVersion = JavaLanguageVersion.of(21)' }],
    ['gradle:6-jdk11', { 'build.gradle': 'sourceCompatibility = 1.8', ...wrapper('6.9') }],
    ['gradle:9-jdk17', { 'settings.gradle': '', '.java-version': '1.8', ...wrapper('9.1.0') }],
    ['eclipse-temurin:17-jdk', { '.java-version': 'temurin64-17.0.2' }],
    ['eclipse-temurin:21-jdk', { '.java-version': '$(date)' }],
  ])('chooses %s for %j', async (image, files) => {
    expect(await java.image(await projectWith(files))).toBe(image);
  });

  it("finds Maven's modules, with their parents and dependencies", async () => {
    const module = (id: string, rest = '') =>
      pom(`<parent><artifactId>all</artifactId></parent><artifactId>${id}</artifactId>${rest}`);
    const project = await projectWith({
      'pom.xml': pom('<artifactId>all</artifactId>'),
      'app/pom.xml': module(
        'app',
        '<dependencies><dependency><artifactId>lib</artifactId></dependency></dependencies>',
      ),
      'core/pom.xml': module('lib'),
      'core/src/test/resources/pom.xml': module('sample'),
    });
    expect(await java.packages?.(project)).toEqual([
      { folder: 'app', dependsOn: ['core', ''] },
      { folder: 'core', dependsOn: [''] },
      { folder: '', dependsOn: [] },
    ]);
  });

  it("finds Gradle's projects, and takes an unknown one for any", async () => {
    const project = await projectWith({
      'settings.gradle': '',
      'a/build.gradle': `implementation project(':libs:my-core')`,
      'b/build.gradle.kts': 'api(projects.libs.myCore)',
      'c/build.gradle': `api project(':renamed')`,
      'libs/my-core/build.gradle': '',
    });
    expect((await java.packages?.(project))?.map(({ dependsOn }) => dependsOn)).toEqual([
      ['libs/my-core'],
      ['libs/my-core'],
      ['a', 'b', 'libs/my-core'],
      [],
    ]);
  });
});
