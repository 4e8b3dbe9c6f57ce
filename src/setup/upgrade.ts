import semver from 'semver';
import { type FileChange, MAX_PATCH_BYTES, type Patch, toPatch } from '../core/patch.js';
import type { Sandbox } from '../core/ports/sandbox.js';
import type { Subject } from '../core/research.js';
import { isTestSide } from '../toolchains/index.js';
import type { Installation } from './installation.js';

const LOOKUP_TIMEOUT_MS = 60_000;
/** An API's version is a date, even where its vendor has a package of the same name. */
const PACKAGE_VERSION = /^v?\d+(\.\d+(\.\d+)*([-+.]?[a-z][\w.+-]*)?)?$/i;

/** `5.0.0-beta.1` or `2.0rc1`, but not `2.0.post1` or `1.0.0+build`. */
const PRE_RELEASE = /^v?[\d.]+(-|(a|b|rc|dev)\d)/i;

export function isOlder(version: string, wanted: string): boolean {
  const [a, b] = [semver.coerce(version), semver.coerce(wanted)];
  if (a === null || b === null) return false;
  return semver.eq(a, b) ? PRE_RELEASE.test(version) && !PRE_RELEASE.test(wanted) : semver.lt(a, b);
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
  if (!installation.recipe.toolchain?.upgrader || !PACKAGE_VERSION.test(version)) return null;
  return installation.lend(patch, (sandbox) => versionIn(sandbox, installation, vendor));
}

async function versionIn(sandbox: Sandbox, installation: Installation, name: string): Promise<string | null> {
  const command = installation.recipe.toolchain?.upgrader?.versionCommand(name, manifestsOf(installation));
  const { exitCode, output } = await sandbox.exec(`${command} 2>/dev/null`, { timeoutMs: LOOKUP_TIMEOUT_MS });
  return (exitCode === 0 && /^\d[\w.+!-]{0,63}$/m.exec(output)?.[0]) || null;
}

/**
 * Makes the manifests ask for the new version, and lets the package manager bring the lock files into line. `null` if
 * no manifest has a version to change. Throws an `InstallFailure`.
 */
export async function upgradeManifests(
  installation: Installation,
  { vendor, version }: Subject,
): Promise<{ patch: Patch; installed: string | null } | null> {
  const { tree, toolchain, project, isManifest } = installation.recipe;
  const edits: FileChange[] = [];
  // Manifests among the tests are their data, but for those that list what the tests need.
  const isData = (path: string) => isTestSide(path) && !path.includes('requirements');
  for await (const { path, ...before } of tree.files(manifestsOf(installation).filter((path) => !isData(path)))) {
    const text = before.bytes.toString();
    const bumped = toolchain?.upgrader?.bump(text, vendor, version.replace(/^v/i, '')) ?? text;
    if (bumped !== text) edits.push({ path, before, after: { ...before, bytes: Buffer.from(bumped) } });
  }
  if (edits.length === 0) return null;
  return installation.lend(toPatch(edits), async (sandbox) => {
    for await (const { path, ...before } of tree.files(project.paths.filter(isManifest))) {
      const { bytes } = (await sandbox.workspace.read(path, MAX_PATCH_BYTES)) ?? {};
      if (bytes) edits.push({ path, before, after: { ...before, bytes } });
    }
    return { patch: toPatch(edits), installed: await versionIn(sandbox, installation, vendor) };
  });
}
