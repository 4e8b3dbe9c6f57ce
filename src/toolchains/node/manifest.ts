import { posix } from 'node:path';
import { z } from 'zod';
import { parseJsonObject } from '../documents.js';
import type { Project } from '../project.js';

const text = z.string().catch('');
const texts = z.record(z.string(), text).catch({});

/** Each field stands alone, so one of the wrong type does not hide the others. */
const manifestSchema = z.looseObject({
  name: text,
  packageManager: text,
  scripts: texts,
  engines: texts,
  volta: texts,
  dependencies: texts,
  devDependencies: texts,
  optionalDependencies: texts,
  peerDependencies: texts,
  workspaces: z
    .union([z.array(text), z.object({ packages: z.array(text) }).transform(({ packages }) => packages)])
    .catch([]),
});

/** A package.json, with the folder that holds it: empty for the root. */
export type Manifest = z.infer<typeof manifestSchema> & { folder: string };

/** A manifest that is missing or broken reads as an empty one. */
export async function readManifest(project: Project, folder = ''): Promise<Manifest> {
  const fields = parseJsonObject(await project.text(posix.join(folder, 'package.json'))) ?? {};
  return { ...manifestSchema.parse(fields), folder };
}

/** Every kind of dependency, by name, with what is asked of it. */
export function dependenciesOf(manifest: Manifest): Record<string, string> {
  const { peerDependencies, optionalDependencies, devDependencies, dependencies } = manifest;
  return { ...peerDependencies, ...optionalDependencies, ...devDependencies, ...dependencies };
}

export function scriptOf({ scripts }: Manifest, name: string): string | undefined {
  return Object.hasOwn(scripts, name) ? scripts[name] : undefined;
}
