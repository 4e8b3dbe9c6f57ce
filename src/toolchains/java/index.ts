import type { Project } from '../project.js';
import { testProgramsCommand } from '../runners/test-programs.js';
import type { Toolchain } from '../toolchain.js';
import type { BuildTool } from './build-tool.js';
import { GRADLE_PROFILE, gradle } from './gradle.js';
import { pinnedJdk } from './jdk.js';
import { MAVEN_PROFILE, maven } from './maven.js';

const GRADLE_FILE = /^(build|settings)\.gradle(\.kts)?$/;

const PROFILE = [
  // Java takes its home from passwd. The Maven image sets MAVEN_CONFIG to a folder, and mvnw takes it for arguments.
  `export JAVA_TOOL_OPTIONS="\${JAVA_TOOL_OPTIONS:+$JAVA_TOOL_OPTIONS }-Duser.home='$HOME'"; unset MAVEN_CONFIG`,
  // What a wrapper has downloaded comes before the image's tool.
  'for tool in "$HOME"/.m2/wrapper/dists/*/*/bin "$HOME"/.m2/wrapper/dists/*/*/*/bin "$HOME"/.gradle/wrapper/dists/*/*/*/bin',
  'do if [ -d "$tool" ]; then PATH=$tool:$PATH; fi; done',
  MAVEN_PROFILE,
  GRADLE_PROFILE,
].join('; ');

const javac: BuildTool = {
  image: async (project) => `eclipse-temurin:${(await pinnedJdk(project)) ?? 21}-jdk`,
  install: async () => ({ commands: [], again: [] }),
  testCommand: async () => testProgramsCommand('java'),
  packages: async () => [],
};

export const java: Toolchain = {
  name: 'java',
  markerFiles: /^(pom\.xml|(build|settings)\.gradle(\.kts)?)$/,
  sourceFiles: /\.(java|kt|groovy)$/,
  image: (project) => toolOf(project).image(project),
  install: (project) => toolOf(project).install(project),
  installInputs:
    /(^|\/)(pom\.xml|gradle\.(properties|lockfile)|gradle-wrapper\.properties)$|\.gradle(\.kts)?$|\.versions\.toml$|^(\.mvn|buildSrc|build-logic)\//,
  profile: PROFILE,
  findTestCommand: (project) => toolOf(project).testCommand(project),
  packages: (project) => toolOf(project).packages(project),
};

function toolOf(project: Project): BuildTool {
  if (project.has('pom.xml')) return maven;
  return project.paths.some((path) => GRADLE_FILE.test(path)) ? gradle : javac;
}
