import { posix } from 'node:path';
import type { Sandbox } from '../core/ports/sandbox.js';
import type { BaseTree } from '../core/ports/source.js';
import { node } from './node.js';
import { ownPaths } from './own-paths.js';
import { python } from './python.js';
import { holdsTests } from './test-side.js';
import type { Language, Toolchain } from './toolchain.js';

export { harnessOf, withBaseCommands } from './base-commands.js';
export { diagnoseSetup } from './diagnose-setup.js';
export { inlineTestLines } from './inline-tests.js';
export { showsMistakeIn } from './own-mistake.js';
export { holdsTests, isTestSide } from './test-side.js';
export type { Toolchain } from './toolchain.js';

const TOOLCHAINS: readonly Toolchain[] = [node, python];

/** For a repository that no toolchain knows. */
export const FALLBACK_IMAGE = 'debian:bookworm-slim';

/** Competes with the toolchains, so that one release script does not make a Go project a Python one. */
const OTHER_LANGUAGES: Language = {
  markerFiles: /^(go\.mod|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?|CMakeLists\.txt|Gemfile|composer\.json)$/,
  sourceFiles: /\.(go|rs|java|kt|scala|rb|php|c|cc|cpp|cxx|cs|swift|exs?)$/,
};

/** The toolchain of the language that the repository's tests are in, or failing that, its project. */
export async function detectToolchain(tree: BaseTree): Promise<Toolchain | null> {
  const paths = ownPaths(tree);
  const [best] = [...TOOLCHAINS, OTHER_LANGUAGES]
    .map((language) => ({ language, evidence: evidenceFor(language, paths) }))
    .filter(({ evidence }) => evidence.some(Boolean))
    .sort((a, b) => b.evidence.map((amount, index) => amount - (a.evidence[index] ?? 0)).find(Boolean) ?? 0);
  return TOOLCHAINS.find((toolchain) => toolchain === best?.language) ?? null;
}

/** Strongest first; each number only breaks a tie in those before it. */
function evidenceFor({ markerFiles, sourceFiles }: Language, paths: readonly string[]): number[] {
  const sources = paths.filter((path) => sourceFiles.test(path));
  const tests = sources.filter(holdsTests);
  const hasMarker = paths.some((path) => markerFiles.test(path));
  return [Number(tests.length > 0), Number(hasMarker), tests.length, sources.length];
}

/** The shell command that runs the whole suite; `null` where there is no toolchain to ask. */
export async function findTestCommand(
  toolchain: Toolchain | null,
  tree: BaseTree,
  sandbox: Sandbox,
): Promise<string | null> {
  return toolchain?.findTestCommand(tree, sandbox) ?? null;
}

export async function findLintCommands(tree: BaseTree): Promise<string[]> {
  return (await Promise.all(TOOLCHAINS.map((toolchain) => toolchain.findLintCommands(tree)))).flat();
}

export function isLintSetting(path: string): boolean {
  return TOOLCHAINS.some(({ lintSettings }) => lintSettings.test(posix.basename(path)));
}

/** A command for just these test files, if they are in a language that has a toolchain. */
export function commandForFiles(paths: readonly string[]): string | undefined {
  const toolchain = TOOLCHAINS.find(({ sourceFiles }) => paths.some((path) => sourceFiles.test(path)));
  return toolchain?.commandForFiles(paths.filter((path) => toolchain.sourceFiles.test(path)));
}
