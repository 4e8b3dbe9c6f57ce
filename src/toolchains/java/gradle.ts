import type { Project } from '../project.js';
import { testProgramsCommand } from '../runners/test-programs.js';
import { holdsTests } from '../test-side.js';
import { type BuildTool, buildFiles, folderOf, installScript, wrapperCommands } from './build-tool.js';
import { DEFAULT_JDK, highestVersion, jdkFor, pinnedJdk } from './jdk.js';

const BUILD_SCRIPT = /(^|\/)build\.gradle(\.kts)?$/;
const TOOLCHAIN = /(?:JavaLanguageVersion\.of|jvmToolchain)\(\s*['"]?(\d+)/g;
const LEVEL = /(?:Compatibility|release)(?:\s*=\s*|\s+|\.set\()['"]?(?:JavaVersion\.VERSION_)?(?:1[._])?(\d+)/g;

/** The oldest and the newest JDK that each major version has an image with. */
const JDK_RANGES: Record<string, [number, number]> = { 6: [8, 11], 7: [8, 17], 8: [8, 21], 9: [17, 25] };

const SWITCHED_OFF = ['daemon', 'caching', 'configuration-cache', 'vfs.watch'].map(
  (name) => `-Dorg.gradle.${name}=false`,
);
const KOTLIN_WITHOUT_DAEMON = '-Dorg.gradle.project.kotlin.compiler.execution.strategy=in-process';
export const GRADLE_PROFILE = `export GRADLE_USER_HOME="$HOME/.gradle" GRADLE_OPTS="\${GRADLE_OPTS-} ${SWITCHED_OFF.join(' ')} ${KOTLIN_WITHOUT_DAEMON}"`;

export const gradle: BuildTool = {
  async image(project) {
    const wrapper = await project.text('gradle/wrapper/gradle-wrapper.properties');
    const major = Math.min(9, Math.max(6, Number(/gradle-(\d+)\./.exec(wrapper)?.[1] ?? 8)));
    const [oldest = 0, newest = 0] = JDK_RANGES[major] ?? [];
    const scripts = await scriptsOf(project);
    const level = highestVersion(scripts, TOOLCHAIN) ?? Math.max(DEFAULT_JDK, highestVersion(scripts, LEVEL) ?? 0);
    const jdk = (await pinnedJdk(project)) ?? jdkFor(level);
    return `gradle:${major}-jdk${Math.min(newest, Math.max(oldest, jdk))}`;
  },
  async install(project) {
    const fetch = await installScript('gradle.sh');
    return { commands: [...wrapperCommands(project, 'gradlew'), fetch], again: [fetch] };
  },
  async testCommand(project) {
    // Gradle has no runner of its own, and a first test must bring no dependency.
    const hasFramework = /junit|testng|spock|kotest|testImplementation/i.test(await scriptsOf(project));
    const hasTests = project.paths.some((path) => /\.(java|kt|groovy|scala)$/.test(path) && holdsTests(path));
    return hasFramework || hasTests ? 'gradle --console=plain --offline test' : testProgramsCommand('java');
  },
  async packages(project) {
    const modules = await Promise.all(
      buildFiles(project, BUILD_SCRIPT).map(async (path) => ({
        folder: folderOf(path),
        script: await project.text(path),
      })),
    );
    const folders = modules.map(({ folder }) => folder);
    const shared = modules.filter(({ folder }) => isBuildLogic(folder)).map(({ script }) => script);
    return modules.map(({ folder, script }) => {
      const used = projectsUsedBy([script, ...shared].join('\n'), folders);
      return {
        folder,
        dependsOn: folders.filter((other) => other !== folder && (isBuildLogic(other) || used.includes(other))),
      };
    });
  },
};

async function scriptsOf(project: Project): Promise<string> {
  return (await Promise.all(buildFiles(project, /\.gradle(\.kts)?$|\.versions\.toml$/).map(project.text))).join('\n');
}

function isBuildLogic(folder: string): boolean {
  return ['', 'buildSrc', 'build-logic'].includes(folder);
}

/** From `project(':a:b-c')` and `projects.a.bC`. Settings can give a project any folder, so an unknown one means all. */
function projectsUsedBy(script: string, folders: readonly string[]): readonly string[] {
  const plain = (name: string) => name.toLowerCase().replace(/[^a-z\d]/g, '');
  const references = script.matchAll(/\bproject\s*\(\s*(?:path\s*[:=]\s*)?([^,)]+)|\bprojects\.([\w.]+)/g);
  const used = [...references].map(([, path, accessor]) =>
    folders.find((folder) => plain(folder) === plain(path ?? accessor ?? '')),
  );
  return used.every((folder) => folder !== undefined) ? used : folders;
}
