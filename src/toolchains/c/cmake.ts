import { titled } from '../../core/text.js';
import type { Project } from '../project.js';
import { testProgramsCommand } from '../runners/test-programs.js';
import type { Install } from '../toolchain.js';

export const CMAKE_FILE = /(^|\/)CMakeLists\.txt$|\.cmake(\.in)?$/;

/** CMake refuses a build folder that was made for a tree at another path, so the path is part of its name. */
const BUILD = '"$HOME/.cmake-build$PWD"';
const FETCHED = '"$HOME/.cmake-fetched"';
const TOOL = '$HOME/.cmake-tool';

export const CMAKE_PROFILE = [
  `export PATH="$PATH:${TOOL}/cmake/data/bin" CMAKE_POLICY_VERSION_MINIMUM=3.5`,
  // A container sees all of its host's cores, but has memory for only a few compilers.
  'case $(nproc 2>/dev/null) in [123]) export CMAKE_BUILD_PARALLEL_LEVEL=2 ;; *) export CMAKE_BUILD_PARALLEL_LEVEL=4 ;; esac',
].join('; ');

const FETCHES = /\b(FetchContent_Declare|ExternalProject_Add|CPM(Add|Find)Package|file\s*\(\s*DOWNLOAD)\b/i;
const DECLARES_TESTS = /\b(add_test|\w+_(discover|add)_tests)\s*\(/i;
const SWITCH = /\b(?:\w*option|if)\s*\(\s*(?:NOT\s+)?((?:\$\{PROJECT_NAME\}|\w)+)/gi;
const TESTS_SWITCH = /(^|_)(BUILD|ENABLE|WITH)?_?(UNIT_?)?TEST(S|ING)?$/i;
const NEGATED = /(^|_)(NO|DISABLE|SKIP|WITHOUT)_/i;
const OTHER_TESTS =
  /FUZZ|PERF|BENCH|STRESS|SLOW|LONG|INTEGRATION|CUDA|GPU|VALGRIND|COVERAGE|INSTALL|SYSTEM|EXTRA|^(CMAKE|HAVE)_/i;
/** A newer compiler than the authors' has new warnings. */
const STRICTNESS_SWITCH = /WERROR$|WARNINGS?_AS_ERRORS?$/i;

export async function cmakeInstall(project: Project): Promise<Install> {
  const script = await scriptOf(project);
  const major = Number(/cmake_minimum_required\s*\(\s*VERSION\s+(\d+)/i.exec(script)?.[1] ?? 3);
  const hasCmake = 'command -v cmake >/dev/null';
  // Version 4 drops policies that older projects rely on.
  const supply = titled(
    'get CMake',
    `${hasCmake} || python3 -m pip install --quiet --target "${TOOL}" '${major < 4 ? 'cmake<4' : 'cmake'}'`,
  );
  if (!FETCHES.test(script)) return { commands: [supply], again: [], isPresent: hasCmake };

  const fetch = [
    `rm -rf ${FETCHED}/*-subbuild; ${configure(script, 'OFF')}`,
    // Some downloads happen only in a build. The project's own code is left to be built again, because the time that
    // the first test run takes is the measure by which later ones are taken to hang.
    `cmake --build ${BUILD}; find . -type f -exec touch {} +`,
  ];
  return { commands: [supply, ...fetch], again: fetch };
}

export async function cmakeTestCommand(project: Project): Promise<string> {
  const script = await scriptOf(project);
  const build = `cmake --build ${BUILD}`;
  const test = DECLARES_TESTS.test(script)
    ? `${build} && ctest --test-dir ${BUILD} --output-on-failure`
    : testProgramsCommand('c', build);
  return `${configure(script, 'ON')} && ${test}`;
}

/** All of the project's CMake code without its comments, the root's first. */
async function scriptOf(project: Project): Promise<string> {
  const paths = new Set(['CMakeLists.txt', ...project.paths.filter((path) => CMAKE_FILE.test(path))]);
  return (await Promise.all([...paths].map(project.text))).join('\n').replace(/^\s*#.*/gm, '');
}

function configure(script: string, disconnected: 'ON' | 'OFF'): string {
  const fetching = [`-DFETCHCONTENT_BASE_DIR=${FETCHED}`, `-DFETCHCONTENT_FULLY_DISCONNECTED=${disconnected}`];
  return [`cmake -S . -B ${BUILD}`, ...switchesIn(script), ...(FETCHES.test(script) ? fetching : [])].join(' ');
}

function switchesIn(script: string): string[] {
  const projectName = /\bproject\s*\(\s*"?([\w-]+)/i.exec(script)?.[1] ?? '';
  const names = [...script.matchAll(SWITCH)].map(([, name = '']) => name.replace(/\$\{\w+\}/g, projectName));
  return [...new Set(names)].flatMap((name) => {
    const isNegated = NEGATED.test(name);
    if (STRICTNESS_SWITCH.test(name)) return `-D${name}=${isNegated ? 'ON' : 'OFF'}`;
    return TESTS_SWITCH.test(name) && !OTHER_TESTS.test(name) ? `-D${name}=${isNegated ? 'OFF' : 'ON'}` : [];
  });
}
