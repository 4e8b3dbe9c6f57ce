import type { Project } from '../project.js';
import { childrenNamed, descendantsOf, parseXml } from '../runners/xml.js';
import { type BuildTool, buildFiles, folderOf, installScript, wrapperCommands } from './build-tool.js';
import { DEFAULT_JDK, highestVersion, jdkFor, pinnedJdk } from './jdk.js';

const POM = /(^|\/)pom\.xml$/;
const LEVEL =
  /<(?:(?:maven\.compiler\.)?(?:source|target|release|testRelease)|(?:java|jdk)[.-]?[vV]ersion)>\s*(?:1\.)?(\d{1,2})\s*</g;
const REQUIRED_JDK = /<requireJavaVersion>\s*<version>\s*[[(]?(?:1\.)?(\d+)/g;

/** Plugins that check something other than behaviour, or need git's history or the network to do it. */
const SKIPPED =
  `rat checkstyle enforcer spotless.check spotless.apply jacoco pmd cpd spotbugs animal.sniffer license fmt
  formatter impsort maven.javadoc maven.gitcommitid maven.buildNumber dependency-check`.split(/\s+/);
export const MAVEN_PROFILE = [
  // In a variable, so that the command stays short, and a check that the user names is not skipped.
  `export SKIP_CHECKS='${SKIPPED.map((name) => `-D${name}.skip=true`).join(' ')}'`,
  // Maven itself ends before the optimising compiler has paid for itself. Tests run in another JVM.
  'export MAVEN_OPTS="-XX:TieredStopAtLevel=1 $MAVEN_OPTS"',
].join('; ');

export const maven: BuildTool = {
  image: async (project) => `maven:3.9-eclipse-temurin-${(await pinnedJdk(project)) ?? (await jdkOfPoms(project))}`,
  async install(project) {
    const fetch = await installScript('maven.sh');
    return { commands: [...wrapperCommands(project, 'mvnw'), fetch], again: [fetch] };
  },
  testCommand: async () => 'mvn --batch-mode --offline test $SKIP_CHECKS',
  async packages(project) {
    const modules = await Promise.all(buildFiles(project, POM).map((path) => readModule(project, path)));
    return modules.map(({ folder, uses }) => ({
      folder,
      dependsOn: modules.filter((other) => other.folder !== folder && uses(other.id)).map((other) => other.folder),
    }));
  },
};

async function jdkOfPoms(project: Project): Promise<number> {
  const text = (await Promise.all(buildFiles(project, POM).map(project.text))).join('').replace(/<!--.*?-->/gs, '');
  const level = Math.max(highestVersion(text, LEVEL) ?? 0, highestVersion(text, REQUIRED_JDK) ?? 0) || DEFAULT_JDK;
  // JDK 8 has no `--release`, so a project that uses it is built with a later one, whatever it targets.
  return jdkFor(/<(maven\.compiler\.)?release>/.test(text) ? Math.max(level, DEFAULT_JDK) : level);
}

async function readModule(project: Project, path: string) {
  const pom = parseXml(await project.text(path));
  const named = (pom ? descendantsOf(pom) : []).filter(({ name }) => name === 'artifactId');
  const ids = named.map(({ text }) => text.trim());
  return {
    folder: folderOf(path),
    id: (pom && childrenNamed(pom, 'artifactId')[0]?.text.trim()) ?? '',
    // A name that is made from a property, or a file that cannot be read, may mean any module.
    uses: (id: string) => !pom || ids.includes(id) || ids.some((some) => some.includes('${')),
  };
}
