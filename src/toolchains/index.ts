import { posix } from 'node:path';
import { c } from './c/index.js';
import { go } from './go/index.js';
import { java } from './java/index.js';
import { node } from './node/index.js';
import { php } from './php/index.js';
import type { Project } from './project.js';
import { python } from './python/index.js';
import { ruby } from './ruby.js';
import { rust } from './rust/index.js';
import { holdsTests } from './test-side.js';
import type { Toolchain } from './toolchain.js';

export { harnessOf, withBaseCommands } from './base-commands.js';
export { diagnoseSetup, missingModulesIn, suggestServices } from './diagnose-setup.js';
export { inlineTestLines, TEST_REGISTER } from './inline-tests.js';
export { showsMistakeIn } from './own-mistake.js';
export { type Project, projectOf } from './project.js';
export { holdsTests, isTestSide } from './test-side.js';
export type { Toolchain } from './toolchain.js';

const TOOLCHAINS: readonly Toolchain[] = [node, python, ruby, php, java, c, go, rust];

/** For a repository that no toolchain knows. */
export const FALLBACK_IMAGE = 'debian:bookworm-slim';

/** Competes with the toolchains, so that one release script does not make an Elixir project a Python one. */
const OTHER_LANGUAGES: Language = {
  markerFiles: /^(mix\.exs|Package\.swift|build\.sbt|pubspec\.yaml|[^/]+\.(sln|csproj))$/,
  sourceFiles: /\.(scala|cs|swift|dart|exs?)$/,
};

type Language = Pick<Toolchain, 'markerFiles' | 'sourceFiles'>;

/** The toolchain of the language that the repository's tests are in, or failing that, its project. */
export function detectToolchain({ paths, build }: Project): Toolchain | null {
  if (build !== 'auto' && build !== 'none') return c;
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

export async function findLintCommands(project: Project): Promise<string[]> {
  return (await Promise.all(TOOLCHAINS.map(({ lint }) => lint?.findCommands(project) ?? []))).flat();
}

export function isLintSetting(path: string): boolean {
  return TOOLCHAINS.some(({ lint }) => lint?.settings.test(posix.basename(path)));
}

/** Whether this is a manifest or a lock file, in any language. */
export function isAnyManifest(path: string): boolean {
  const isSource = TOOLCHAINS.some(({ sourceFiles }) => sourceFiles.test(path));
  return !isSource && TOOLCHAINS.some(({ installInputs }) => installInputs.test(path));
}

/** A command for just these test files, if they are in a language that has a toolchain. */
export function commandForFiles(paths: readonly string[]): string | undefined {
  const toolchain = TOOLCHAINS.find(({ sourceFiles }) => paths.some((path) => sourceFiles.test(path)));
  return toolchain?.commandForFiles?.(paths.filter((path) => toolchain.sourceFiles.test(path)));
}
