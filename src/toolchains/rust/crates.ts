import { posix } from 'node:path';
import ignore from 'ignore';
import { z } from 'zod';
import { parseToml } from '../documents.js';
import { folderOf, ownerOf } from '../in-folders.js';
import type { Project } from '../project.js';
import type { Package } from '../toolchain.js';

const strings = z.array(z.string()).catch([]);
const text = z.string().optional().catch(undefined);
const dependencySchema = z
  .object({ path: text, workspace: z.boolean().optional(), optional: z.boolean().optional() })
  .catch({});
const dependenciesSchema = z.record(z.string(), dependencySchema).catch({});
const tablesSchema = z.object({
  dependencies: dependenciesSchema,
  'dev-dependencies': dependenciesSchema,
  'build-dependencies': dependenciesSchema,
});
const manifestSchema = tablesSchema.extend({
  package: z.object({ name: z.string(), 'rust-version': text }).optional().catch(undefined),
  workspace: z
    .object({
      members: strings,
      exclude: strings,
      dependencies: dependenciesSchema,
      package: z.object({ 'rust-version': text }).catch({}),
    })
    .optional()
    .catch(undefined),
  target: z.record(z.string(), tablesSchema).catch({}),
  patch: z.record(z.string(), dependenciesSchema).catch({}),
  features: z.record(z.string(), strings).catch({}),
  test: z.array(z.object({ 'required-features': strings })).catch([]),
});

export interface Crate {
  folder: string;
  manifest: z.infer<typeof manifestSchema>;
}

/** What one `cargo test --workspace` covers: a workspace, or a crate on its own. */
export interface Workspace extends Crate {
  members: Member[];
}

export interface Member extends Crate {
  name: string;
  /** For each dependency, the folder that it is in; `null` for one from elsewhere. */
  uses: (string | null)[];
}

/** The outermost ones. Crates that they hold and do not use are examples, fuzzers and test data. */
export async function readWorkspaces(project: Project): Promise<Workspace[]> {
  const crates = await Promise.all(
    project.paths
      .filter((path) => posix.basename(path) === 'Cargo.toml')
      .map(async (path) => ({
        folder: folderOf(path),
        manifest: manifestSchema.parse(parseToml(await project.text(path))),
      })),
  );
  return crates
    .filter(({ folder }) => folder === '' || !ownerOf(folder, crates))
    .map((root) => ({ ...root, members: membersOf(root, crates) }));
}

export async function readPackages(project: Project): Promise<Package[]> {
  const members = (await readWorkspaces(project)).flatMap((workspace) => workspace.members);
  return members.map(({ folder, uses }) => ({
    folder,
    dependsOn: members.map((other) => other.folder).filter((other) => other !== folder && uses.includes(other)),
  }));
}

function membersOf(root: Crate, crates: readonly Crate[]): Member[] {
  const { members: patterns = [], exclude = [] } = root.manifest.workspace ?? {};
  const isListed = ({ folder }: Crate) =>
    patterns.some((pattern) => matchesGlob(folder, resolve(root.folder, pattern))) &&
    !exclude.some((path) => `${folder}/`.startsWith(`${resolve(root.folder, path)}/`));
  const found = new Set([root, ...crates.filter(isListed)]);
  const members: Member[] = [];
  for (const crate of found) {
    const uses = dependenciesOf(crate, root);
    if (crate.manifest.package) members.push({ ...crate, name: crate.manifest.package.name, uses });
    // In a workspace, what a member uses by path is a member too.
    for (const other of root.manifest.workspace ? crates : []) if (uses.includes(other.folder)) found.add(other);
  }
  return members;
}

function dependenciesOf({ folder, manifest }: Crate, root: Crate): Member['uses'] {
  const patched = Object.assign({}, ...Object.values(root.manifest.patch));
  return [manifest, ...Object.values(manifest.target)]
    .flatMap((tables) => [tables.dependencies, tables['dev-dependencies'], tables['build-dependencies']])
    .flatMap((table) => Object.entries(table))
    .map(([name, { path, workspace }]) => {
      if (path !== undefined) return resolve(folder, path);
      const shared = (workspace && root.manifest.workspace?.dependencies[name]?.path) || patched[name]?.path;
      return shared ? resolve(root.folder, shared) : null;
    });
}

function resolve(folder: string, path: string): string {
  return posix.resolve('/', folder, path).slice(1);
}

/** A rule of .gitignore also takes in what lies below a match, and Cargo's patterns do not. */
function matchesGlob(folder: string, pattern: string): boolean {
  const isAsDeep = pattern.includes('**') || folder.split('/').length === pattern.split('/').length;
  return isAsDeep && ignore.isPathValid(folder) && ignore({ ignorecase: false }).add(`/${pattern}`).ignores(folder);
}
