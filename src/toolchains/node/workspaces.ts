import { posix } from 'node:path';
import ignore from 'ignore';
import { parse } from 'yaml';
import { z } from 'zod';
import { parseJsonObject } from '../documents.js';
import type { Project } from '../project.js';
import type { Package } from '../toolchain.js';
import { dependenciesOf, type Manifest, readManifest } from './manifest.js';

const listSchema = z.object({ packages: z.array(z.string()) });

export interface Workspace {
  root: Manifest;
  /** Each comes after those that it depends on, circles aside. None, where the repository is a single package. */
  members: Manifest[];
}

export async function readWorkspace(project: Project): Promise<Workspace> {
  const root = await readManifest(project);
  const lists = [
    parseYaml(await project.text('pnpm-workspace.yaml')),
    parseJsonObject(await project.text('lerna.json')),
  ];
  const patterns = [...root.workspaces, ...lists.flatMap((list) => listSchema.safeParse(list).data?.packages ?? [])];
  const rules = ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns.flatMap(manifestRules));
  const folders = project.paths
    .filter((path) => path.endsWith('/package.json') && rules.ignores(path))
    .map(posix.dirname);
  return {
    root,
    members: inOrderOfUse(await Promise.all(folders.sort().map((folder) => readManifest(project, folder)))),
  };
}

export async function packagesOf(project: Project): Promise<Package[]> {
  const { root, members } = await readWorkspace(project);
  if (members.length === 0) return [];
  const foldersOf = (manifests: Manifest[]) => manifests.map(({ folder }) => folder);
  // Tests at the root can import any member without declaring it.
  return [
    { folder: root.folder, dependsOn: foldersOf(members) },
    ...members.map((member) => ({ folder: member.folder, dependsOn: foldersOf(usedBy(member, [root, ...members])) })),
  ];
}

export function usedBy(user: Manifest, manifests: readonly Manifest[]): Manifest[] {
  const dependencies = dependenciesOf(user);
  return manifests.filter((other) => other !== user && Object.hasOwn(dependencies, other.name));
}

function inOrderOfUse(members: readonly Manifest[]): Manifest[] {
  const seen = new Set<Manifest>();
  const visit = (member: Manifest): Manifest[] => {
    if (seen.has(member)) return [];
    seen.add(member);
    return [...usedBy(member, members).flatMap(visit), member];
  };
  return members.flatMap(visit);
}

/** The pattern of a member's folder, as lines of a .gitignore that match its manifest and no deeper one. */
function manifestRules(pattern: string): string[] {
  const [, sign = '', glob = ''] = /^(!?)(.*)/.exec(pattern) ?? [];
  const [, head = glob, choices = '', tail = ''] = /^([^{]*)\{([^{}]*)\}(.*)/.exec(glob) ?? [];
  return choices.split(',').map((choice) => `${sign}${posix.join('/', `${head}${choice}${tail}`, 'package.json')}`);
}

function parseYaml(text: string): unknown {
  try {
    return parse(text, { logLevel: 'error' });
  } catch {
    return null;
  }
}
