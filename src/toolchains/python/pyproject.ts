import { at, entriesOf, stringsOf } from '../documents.js';
import { normalised, servesTests } from './requirements.js';

/** What one manifest says that the project and its tests need. */
export interface Declared {
  runtime: string[];
  tests: string[];
  /** Its extras, each with what it adds. */
  extras: [name: string, requirements: string[]][];
}

const HATCH_TEST_ENVIRONMENT = /^(default|hatch-test|tests?)$/;

/** @param locked the version of each distribution in Poetry's lock file, for installs that do without Poetry */
export function readPyproject(pyproject: unknown, locked: ReadonlyMap<string, string>): Declared {
  const listsIn = (path: string) => entriesOf(at(pyproject, path));
  const poetry = (table: unknown) => poetryRequirements(table, locked);
  return {
    runtime: [
      ...stringsOf(at(pyproject, 'project.dependencies')),
      ...stringsOf(at(pyproject, 'tool.flit.metadata.requires')),
      ...poetry(at(pyproject, 'tool.poetry.dependencies')),
    ],
    tests: [
      ...testGroupsIn(pyproject, 'dependency-groups').flatMap((group) => readGroup(pyproject, group)),
      ...listsIn('tool.poetry.group').flatMap(([name, group]) =>
        servesTests(name) ? poetry(at(group, 'dependencies')) : [],
      ),
      ...poetry(at(pyproject, 'tool.poetry.dev-dependencies')),
      ...stringsOf(at(pyproject, 'tool.uv.dev-dependencies')),
      ...listsIn('tool.pdm.dev-dependencies').flatMap(([name, list]) => (servesTests(name) ? stringsOf(list) : [])),
      ...listsIn('tool.hatch.envs')
        .filter(([name]) => HATCH_TEST_ENVIRONMENT.test(name))
        .flatMap(([, env]) => [...stringsOf(at(env, 'dependencies')), ...stringsOf(at(env, 'extra-dependencies'))]),
      ...stringsOf(at(pyproject, 'tool.tox.env_run_base.deps')),
    ],
    extras: ['project.optional-dependencies', 'tool.flit.metadata.requires-extra', 'tool.poetry.extras']
      .flatMap(listsIn)
      .map(([name, list]) => [name, stringsOf(list)]),
  };
}

export function testGroupsIn(pyproject: unknown, table: string): string[] {
  return entriesOf(at(pyproject, table)).flatMap(([name]) => (servesTests(name) ? name : []));
}

function readGroup(pyproject: unknown, group: string, seen = new Set<string>()): string[] {
  if (seen.has(normalised(group))) return [];
  seen.add(normalised(group));
  const items = entriesOf(at(pyproject, 'dependency-groups')).find(([name]) => normalised(name) === normalised(group));
  return [items?.[1]]
    .flat()
    .flatMap((item) => [
      ...stringsOf(item),
      ...stringsOf(at(item, 'include-group')).flatMap((included) => readGroup(pyproject, included, seen)),
    ]);
}

/** Poetry's tables in pip's words. What pip cannot say so simply, such as a git source, is left to Poetry. */
function poetryRequirements(table: unknown, locked: ReadonlyMap<string, string>): string[] {
  return entriesOf(table).flatMap(([name, value]) => {
    const [constraint] = stringsOf(at(value, 'version') ?? value);
    if (name === 'python' || constraint === undefined || at(value, 'optional')) return [];
    const extras = stringsOf(at(value, 'extras')).join(',');
    const version = locked.get(normalised(name));
    const markers = stringsOf(at(value, 'markers')).map((marker) => `; ${marker}`);
    return [name, extras && `[${extras}]`, version ? `==${version}` : pipConstraint(constraint), ...markers].join('');
  });
}

function pipConstraint(constraint: string): string {
  const [, operator, version = ''] = /^([\^~]?)\s*(\d[\w.*]*)$/.exec(constraint) ?? [];
  if (operator === undefined) return /^[<>=!~][^|]*$/.test(constraint) ? constraint : '';
  if (operator === '') return `==${version}`;
  const [major, minor] = version.split('.');
  const keepsMinor = minor !== undefined && (operator === '~' || major === '0');
  return `>=${version},==${major}${keepsMinor ? `.${minor}` : ''}.*`;
}
