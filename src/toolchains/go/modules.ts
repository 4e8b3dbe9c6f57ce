import { posix } from 'node:path';
import { folderOf, ownerOf } from '../in-folders.js';
import type { Project } from '../project.js';
import type { Package } from '../toolchain.js';

export interface GoModule {
  folder: string;
  /** What its packages are imported by. */
  path: string;
  /** Its go.mod. */
  text: string;
  hasCode: boolean;
  hasTests: boolean;
  isVendored: boolean;
  /** Under a go.work that lists it, or that does not, in which case Go refuses to work in it. */
  workspace: 'none' | 'member' | 'outsider';
}

/** What `./...` passes over. */
const IGNORED = /(^|\/)([._]|testdata\/)/;
const IMPORTS = /^import\s*(\([^)]*\)|.*)/gm;

const withoutComments = (text: string) => text.replace(/(^|\s)\/\/.*/g, '');
const codeOf = ({ paths }: Project) => paths.filter((path) => path.endsWith('.go') && !IGNORED.test(path));

/** The arguments of each use of a directive, whether on its own line or in a block. */
export function directivesIn(text: string, name: string): string[] {
  const uses = withoutComments(text).matchAll(new RegExp(`^[ \\t]*${name}\\b[ \\t]*(?:\\(([^)]*)\\)|(.+))`, 'gm'));
  return [...uses]
    .flatMap(([, block, line]) => (block ?? line ?? '').split('\n'))
    .map((line) => line.replace(/["`]/g, '').trim())
    .filter(Boolean);
}

export async function readModules(project: Project): Promise<GoModule[]> {
  const filesNamed = (name: string) =>
    Promise.all(
      project.paths
        .filter((path) => posix.basename(path) === name && !IGNORED.test(path))
        .map(async (path) => ({ folder: folderOf(path), text: await project.text(path) })),
    );
  const workspaces = await filesNamed('go.work');
  const modules = (await filesNamed('go.mod')).map(({ folder, text }): GoModule => {
    const workspace = ownerOf(`${folder}/go.mod`, workspaces);
    const isMember = directivesIn(workspace?.text ?? '', 'use').some(
      (use) => posix.relative(`/${folder}`, posix.join('/', workspace?.folder ?? '', use)) === '',
    );
    return {
      folder,
      path: directivesIn(text, 'module')[0] ?? '',
      text,
      hasCode: false,
      hasTests: false,
      isVendored: project.has(posix.join((isMember ? workspace?.folder : folder) ?? '', 'vendor/modules.txt')),
      workspace: isMember ? 'member' : workspace ? 'outsider' : 'none',
    };
  });
  for (const path of codeOf(project)) {
    const owner = ownerOf(path, modules);
    if (owner) Object.assign(owner, { hasCode: true, hasTests: owner.hasTests || path.endsWith('_test.go') });
  }
  return modules.sort((a, b) => (a.folder < b.folder ? -1 : 1));
}

/** Each folder of Go code, with those that it imports. Every file counts, whatever its build constraints. */
export async function readPackages(project: Project): Promise<Package[]> {
  const modules = await readModules(project);
  const code = codeOf(project);
  const imports = new Map(code.map((path) => [folderOf(path), new Set<string>()]));
  const folders = new Map<string, string>();
  for (const folder of imports.keys()) {
    const owner = ownerOf(`${folder}/`, modules);
    if (!owner) return [];
    folders.set(posix.join(owner.path, posix.relative(`/${owner.folder}`, `/${folder}`)), folder);
  }
  for (const path of code) {
    for (const [, clause = ''] of withoutComments(await project.text(path)).matchAll(IMPORTS)) {
      for (const [, name = ''] of clause.matchAll(/["`]([^"`]+)["`]/g)) {
        const folder = folders.get(name);
        if (folder !== undefined && folder !== folderOf(path)) imports.get(folderOf(path))?.add(folder);
      }
    }
  }
  return [...imports].map(([folder, used]) => ({ folder, dependsOn: [...used].sort() }));
}
