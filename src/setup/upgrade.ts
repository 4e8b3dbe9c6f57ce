import semver from 'semver';
import { type FileChange, MAX_PATCH_BYTES, type Patch, toPatch } from '../core/patch.js';
import type { Subject } from '../core/research.js';
import { isTestSide } from '../toolchains/index.js';
import type { Installation } from './installation.js';

const LOOKUP_TIMEOUT_MS = 60_000;
/** An API's version is a date, even where its vendor has a package of the same name. */
const PACKAGE_VERSION = /^v?\d+(\.\d+(\.\d+)*([-+.]?[a-z][\w.+-]*)?)?$/i;

export function isOlder(version: string, wanted: string): boolean {
  const [a, b] = [semver.coerce(version), semver.coerce(wanted)];
  return a !== null && b !== null && semver.lt(a, b);
}

function manifestsOf({ recipe: { toolchain, project } }: Installation): string[] {
  return project.paths.filter((path) => toolchain?.upgrader?.manifests.test(path));
}

/** `null` if the subject is no package that is installed, or its language does not say. */
export async function installedVersion(
  installation: Installation,
  { vendor, version }: Subject,
  patch: Patch = [],
): Promise<string | null> {
  const upgrader = installation.recipe.toolchain?.upgrader;
  if (!upgrader || !PACKAGE_VERSION.test(version)) return null;
  const command = upgrader.versionCommand(vendor, manifestsOf(installation));
  const { exitCode, output } = await installation.lend(patch, (sandbox) =>
    sandbox.exec(`${command} 2>/dev/null`, { timeoutMs: LOOKUP_TIMEOUT_MS }),
  );
  return (exitCode === 0 && /^\d[\w.+!-]{0,63}$/m.exec(output)?.[0]) || null;
}

/**
 * Makes the manifests ask for the new version, and lets the package manager bring the lock files into line. Empty if
 * no manifest has a version to change. Throws an `InstallFailure`.
 */
export async function upgradePatch(installation: Installation, { vendor, version }: Subject): Promise<Patch> {
  const { tree, toolchain, project, isManifest } = installation.recipe;
  const edits: FileChange[] = [];
  // Manifests among the tests are their data, but for those that list what the tests need.
  const isData = (path: string) => isTestSide(path) && !path.includes('requirements');
  for await (const { path, ...before } of tree.files(manifestsOf(installation).filter((path) => !isData(path)))) {
    const text = before.bytes.toString();
    const bumped = toolchain?.upgrader?.bump(text, vendor, version.replace(/^v/i, '')) ?? text;
    if (bumped !== text) edits.push({ path, before, after: { ...before, bytes: Buffer.from(bumped) } });
  }
  if (edits.length === 0) return [];
  return installation.lend(toPatch(edits), async ({ workspace }) => {
    for await (const { path, ...before } of tree.files(project.paths.filter(isManifest))) {
      const { bytes } = (await workspace.read(path, MAX_PATCH_BYTES)) ?? {};
      if (bytes) edits.push({ path, before, after: { ...before, bytes } });
    }
    return toPatch(edits);
  });
}
