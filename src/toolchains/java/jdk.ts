import type { Project } from '../project.js';

const LONG_TERM_VERSIONS = [8, 11, 17, 21, 25];
export const DEFAULT_JDK = 17;

const VERSION_FILES: [path: string, version: RegExp][] = [
  ['.java-version', /^(?:[a-z][a-z\d]*-)*(?:1\.)?(\d+)/m],
  ['.sdkmanrc', /^java\s*=\s*(?:1\.)?(\d+)/m],
  ['.tool-versions', /^java\s+(?:[a-z][a-z\d]*-)*(?:1\.)?(\d+)/m],
];

/** The JDK that a version file names. */
export async function pinnedJdk(project: Project): Promise<number | undefined> {
  for (const [path, pattern] of VERSION_FILES) {
    const version = pattern.exec(await project.text(path))?.[1];
    if (version) return jdkFor(Number(version));
  }
  return undefined;
}

/** The oldest JDK that has images, and can compile for this version. */
export function jdkFor(version: number): number {
  return LONG_TERM_VERSIONS.find((some) => some >= version) ?? Math.max(...LONG_TERM_VERSIONS);
}

/** The highest Java version that the pattern's group finds in build files, where `1.8` is 8. */
export function highestVersion(text: string, pattern: RegExp): number | undefined {
  const versions = [...text.matchAll(pattern)].map(([, version]) => Number(version));
  return versions.length > 0 ? Math.max(...versions) : undefined;
}
