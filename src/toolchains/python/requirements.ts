import { posix } from 'node:path';
import { isTreePath } from '../../core/paths.js';
import type { Project } from '../project.js';

const TEST_WORD = /(^|[^a-z])((unit|py)?test(s|ing)?|dev(el(op(ment)?)?)?|ci|local)([^a-z]|$)/i;
/** Sets that serve something else, or that vary the plain one: `test-docs`, `tests-random`, `test-min`. */
const OTHER_PURPOSE =
  /docs?\b|lint|typ(e|ing)|mypy|style|release|bench|random|\bmin|lowest|oldest|nightly|upstream|pypy|gpu|cuda|e2e|windows|py2/i;

const REQUIREMENTS_FILE =
  /^((tests?|ci|\.ci|dev)\/)?([\w.-]*requirements[\w.-]*|(requirements|reqs)(\.d)?\/[\w.-]+)\.(txt|in|pip)$/;
const RUNTIME_FILE = /^(requirements|(requirements|reqs)(\.d)?[/_.-](base|common|main|default|requirements))\.\w+$/;

/** Whether an extra, a group or a file of this name is likely to hold what the tests need. */
export const servesTests = (name: string) => TEST_WORD.test(name) && !OTHER_PURPOSE.test(name);

export const normalised = (name: string) => name.toLowerCase().replace(/[-_.]+/g, '-');

/** The distribution that a requirement names; empty for a path or a URL. */
export function nameOf(requirement: string): string {
  return normalised(/^([a-z\d][\w.-]*)\s*($|[[<>=!~;@(])/i.exec(requirement)?.[1] ?? '');
}

/** The requirements files of a project's folder, from the root of the tree. */
export function findRequirementsFiles(project: Project, folder: string): { runtime: string[]; tests: string[] } {
  const prefix = folder && `${folder}/`;
  const names = project.paths
    .flatMap((path) => (path.startsWith(prefix) ? path.slice(prefix.length) : []))
    // pip-compile's input gives way to its output.
    .filter(
      (name) =>
        REQUIREMENTS_FILE.test(name) && !(name.endsWith('.in') && project.has(`${prefix + name.slice(0, -2)}txt`)),
    );
  const pathsWhere = (isWanted: (name: string) => boolean) => names.filter(isWanted).map((name) => prefix + name);
  return { runtime: pathsWhere((name) => RUNTIME_FILE.test(name)), tests: pathsWhere(servesTests) };
}

/** The requirements in a file and in those that it includes, without hashes and pip's other options. */
export async function readRequirements(project: Project, path: string, seen = new Set<string>()): Promise<string[]> {
  if (seen.has(path) || !isTreePath(path)) return [];
  seen.add(path);
  const lines = (await project.text(path)).replaceAll('\\\n', ' ').split('\n');
  return expandLines(project, posix.dirname(path), lines, seen);
}

export async function expandLines(
  project: Project,
  folder: string,
  lines: readonly string[],
  seen = new Set<string>(),
): Promise<string[]> {
  const requirements: string[] = [];
  for (const line of lines.map((text) => text.replace(/(^|\s)(#|--hash).*/, '').trim())) {
    const included = /^(?:-r|--requirement)[\s=]*(\S+)/.exec(line)?.[1];
    const editable = /^(?:-e|--editable)[\s=]*(\S+)/.exec(line)?.[1];
    if (included) requirements.push(...(await readRequirements(project, posix.join(folder, included), seen)));
    else if (editable) requirements.push(editable);
    else if (line && !line.startsWith('-')) requirements.push(line);
  }
  return requirements;
}
