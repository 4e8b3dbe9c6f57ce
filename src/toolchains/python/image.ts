import { posix } from 'node:path';
import { firstAllowed, pinnedVersion } from '../interpreter-version.js';
import type { Project } from '../project.js';
import { readDistributions } from './manifests.js';

const PREFERRED = ['3.12', '3.13', '3.11', '3.14', '3.10', '3.9', '3.8', '3.7', '3.6'] as const;
const CONSTRAINT = /\b(?:requires-python|python_requires|^python|^python_version)\s*=\s*['"]?([<>=!~^\d][^'"\n]*)/m;
const CLASSIFIER = /(?<=Programming Language :: Python :: 3\.)\d+/g;

export async function chooseImage(project: Project): Promise<string> {
  const runtime = /^python-(\d+\.\d+)/.exec(await project.text('runtime.txt'))?.[1];
  // Only the minor version: the image of an old patch release is built on a system just as old.
  const pinned = /^3\.\d+/.exec((await pinnedVersion(project, 'python')) ?? runtime ?? '')?.[0];
  if (pinned) return `python:${pinned}`;

  const paths = (await readDistributions(project)).flatMap(({ folder }) =>
    ['pyproject.toml', 'setup.cfg', 'setup.py', 'Pipfile'].map((name) => posix.join(folder, name)),
  );
  // mypy's `python_version` is the oldest that is supported, and only Pipfile's is the one to use.
  const texts = await Promise.all(
    paths.map(async (path) =>
      (await project.text(path)).replace(path.endsWith('Pipfile') ? '' : /^python_version.*/gm, ''),
    ),
  );
  const manifests = texts.join('\n');
  return `python:${firstAllowed([newestKnown(manifests), ...PREFERRED], CONSTRAINT.exec(manifests)?.[1] ?? '')}`;
}

/** Python 3.12 dropped distutils and many of unittest's old names, so a project that predates it gets an older one. */
function newestKnown(manifests: string): string {
  const newest = Math.max(...(manifests.match(CLASSIFIER) ?? ['12']).map(Number));
  return `3.${Math.min(Math.max(newest, 9), 12)}`;
}
