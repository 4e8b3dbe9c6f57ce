import type { BuildChoice } from '../../core/task.js';
import type { Project } from '../project.js';
import { testProgramsCommand } from '../runners/test-programs.js';
import type { Toolchain } from '../toolchain.js';
import { CMAKE_FILE, CMAKE_PROFILE, cmakeInstall, cmakeTestCommand } from './cmake.js';

/** In the order in which make looks for them. */
const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];
const CONFIGURE = '{ [ -f Makefile ] || { { [ -f configure ] || autoreconf --install; } && sh ./configure; }; }';

export const c: Toolchain = {
  name: 'c',
  markerFiles: /^(CMakeLists\.txt|configure\.ac)$/,
  sourceFiles: /\.(c|cc|cpp|cxx|h|hh|hpp|hxx)$/,
  // The gcc image has neither CMake nor a way to get it without root. Python's has the same tools, and pip.
  image: async (project) => ((await buildOf(project)) === 'cmake' ? 'python:3.13-bookworm' : 'gcc:13'),
  install: async (project) =>
    (await buildOf(project)) === 'cmake' ? cmakeInstall(project) : { commands: [], again: [] },
  installInputs: CMAKE_FILE,
  profile: CMAKE_PROFILE,
  async findTestCommand(project) {
    const build = await buildOf(project);
    if (build === 'cmake') return cmakeTestCommand(project);
    if (build === 'make') return makeTestCommand(project);
    return build === 'g++' ? testProgramsCommand('c') : null;
  },
};

async function buildOf(project: Project): Promise<Exclude<BuildChoice, 'auto'>> {
  if (project.build !== 'auto') return project.build;
  if (project.has('CMakeLists.txt')) {
    // Some projects keep a CMakeLists.txt only for those who depend on them.
    const mentionsTests = /test/i.test(await project.text('CMakeLists.txt'));
    return mentionsTests || !testTargetIn(await makefileOf(project)) ? 'cmake' : 'make';
  }
  return MAKEFILES.some(project.has) || usesAutotools(project) ? 'make' : 'g++';
}

async function makeTestCommand(project: Project): Promise<string> {
  if (usesAutotools(project)) return `${CONFIGURE} && make -k -j2 check`;
  const makefile = await makefileOf(project);
  const target = testTargetIn(makefile);
  // A Makefile written by hand seldom lists every header, or is safe to run in parallel. So all is built, in turn.
  if (!target) return testProgramsCommand('c', 'make -B');
  return `make -B -k ${hasTarget(makefile, 'all') ? 'all ' : ''}${target}`;
}

function usesAutotools(project: Project): boolean {
  return !MAKEFILES.some(project.has) && ['configure', 'configure.ac'].some(project.has);
}

function makefileOf(project: Project): Promise<string> {
  return project.text(MAKEFILES.find(project.has) ?? 'Makefile');
}

/** A target may be the test program itself, which making it builds and does not run. */
function testTargetIn(makefile: string): string | undefined {
  const onlyBuilds = (name: string) =>
    new RegExp(`^${name}[ \\t]*:.*\\n(\\t.*\\n)*\\t.*-o *(\\$@|${name})(?!\\S)[^&;\\n]*(?!\\n\\t)$`, 'm').test(
      makefile,
    );
  return ['test', 'check', 'tests'].find((name) => hasTarget(makefile, name) && !onlyBuilds(name));
}

function hasTarget(makefile: string, name: string): boolean {
  return new RegExp(`^([\\w.-]+ +)*${name}( +[\\w.-]+)*[ \\t]*::?(?![:=])`, 'm').test(makefile);
}
