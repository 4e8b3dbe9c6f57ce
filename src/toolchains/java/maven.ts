import type { Project } from '../project.js';
import { childrenNamed, descendantsOf, parseXml } from '../runners/xml.js';
import { type BuildTool, buildFiles, folderOf, wrapperCommands } from './build-tool.js';
import { DEFAULT_JDK, highestVersion, jdkFor, pinnedJdk } from './jdk.js';

const POM = /(^|\/)pom\.xml$/;
const LEVEL =
  /<(?:(?:maven\.compiler\.)?(?:source|target|release|testRelease)|(?:java|jdk)[.-]?[vV]ersion)>\s*(?:1\.)?(\d{1,2})\s*</g;
const REQUIRED_JDK = /<requireJavaVersion>\s*<version>\s*[[(]?(?:1\.)?(\d+)/g;

/** Plugins that check something other than behaviour, or need git's history or the network to do it. */
const SKIPPED =
  `rat checkstyle enforcer spotless.check spotless.apply jacoco pmd cpd spotbugs animal.sniffer license fmt
  formatter impsort maven.javadoc maven.gitcommitid maven.buildNumber dependency-check`.split(/\s+/);
/** In a variable, so that the command stays short, and a check that the user names is not skipped. */
export const MAVEN_PROFILE = `export SKIP_CHECKS='${SKIPPED.map((name) => `-D${name}.skip=true`).join(' ')}'`;

/**
 * Surefire fetches its provider only when it has a class to run. So each module gets an empty one, and a `java` that
 * does nothing. Code that does not compile is for the baseline to report: only a failed download fails the install.
 */
const FETCH = `fake=$(mktemp -d) && mkdir "$fake/bin" && echo '#!/bin/sh' >"$fake/bin/java" && chmod +x "$fake/bin/java"
find . -name src -prune -o -name pom.xml -print | while IFS= read -r pom; do
  mkdir -p "\${pom%/*}/target/test-classes" && : >"\${pom%/*}/target/test-classes/PlaceholderTest.class"
done
mvn --batch-mode --fail-never \${PATCHPILOT_MAVEN_SETTINGS:+-gs "$PATCHPILOT_MAVEN_SETTINGS"} test $SKIP_CHECKS \\
  -Dmaven.compiler.failOnError=false -Djvm="$fake/bin/java" >"$fake/log" 2>&1 || { tail -n 40 "$fake/log"; exit 1; }
! grep -E '^\\[(ERROR|FATAL)\\].*(Could not (resolve|transfer|find artifact)|Non-resolvable|not be resolved)' "$fake/log"`;

/**
 * Maven would keep the classes and resources of files that a later commit deletes. And offline, it refuses what it
 * remembers fetching from a mirror that it is no longer told of.
 */
const TIDY = `find . -name src -prune -o -type d \\( -path '*/target/classes' -o -path '*/target/test-classes' \\
  -o -path '*/target/maven-status' -o -path '*/target/surefire-reports' \\) -prune -exec rm -rf {} +
find "$HOME/.m2" -name _remote.repositories -exec rm {} +`;

export const maven: BuildTool = {
  image: async (project) => `maven:3.9-eclipse-temurin-${(await pinnedJdk(project)) ?? (await jdkOfPoms(project))}`,
  install: async (project) => ({ commands: [...wrapperCommands(project, 'mvnw'), FETCH, TIDY], again: [FETCH, TIDY] }),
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
