import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { FileChange } from '../core/patch.js';
import { decodeText, wordsOf } from '../core/text.js';
import { at, parseJsonObject, parseToml } from '../toolchains/documents.js';
import type { Project } from '../toolchains/project.js';

const BUILDS =
  /(?<![\w-])(build|compile|(code)?gen(erate)?|prisma|protoc|tsc|c?make|(cp|rsync) (-\S+ )*(\.\/)?(src|lib)|install (-[^e ]\S* )*["']?\.)(?![\w/-]|\.\w)/;

/** The parts of a manifest that name dependencies, where it holds much else. */
const DEPENDENCY_FIELDS: Record<string, [parse: (text: string) => unknown, fields: string]> = {
  'package.json': [parseJsonObject, 'dependencies devDependencies optionalDependencies overrides resolutions pnpm'],
  'pyproject.toml': [
    parseToml,
    'project.dependencies project.optional-dependencies dependency-groups tool.uv tool.poetry.dependencies tool.poetry.group',
  ],
};

/** The files of the repository that a command names. */
export function filesNamedIn(command: string, project: Project): string[] {
  return wordsOf(command)
    .map((word) => word.replace(/^\.\//, ''))
    .filter(project.has);
}

/** Whether an install's command, or a script that it runs, seems to make something from the repository's source. */
export async function buildsFromSource(command: string, project: Project): Promise<boolean> {
  const scripts = filesNamedIn(command, project).filter((path) => /\.(sh|bash|[cm]?js|ts|py|rb)$|^[^.]+$/.test(path));
  const isBuilder = (path: string) => BUILDS.test(posix.parse(path).name);
  const texts = [command, ...(await Promise.all(scripts.map(project.text)))];
  return scripts.some(isBuilder) || texts.some((text) => BUILDS.test(text));
}

/** For a change to a manifest or a lock file. */
export function changesDependencies({ path, before, after }: FileChange): boolean {
  const [parse, fields] = DEPENDENCY_FIELDS[posix.basename(path)] ?? [];
  if (!parse || !fields) return !/^(setup\.(py|cfg)|tox\.ini)$/.test(posix.basename(path));
  const [old, patched] = [before, after].map((file) => parse(file ? decodeText(file.bytes) : ''));
  return fields.split(' ').some((field) => !isDeepStrictEqual(at(old, field), at(patched, field)));
}
