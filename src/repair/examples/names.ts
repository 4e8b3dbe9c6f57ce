import { posix } from 'node:path';
import { nearestTests } from '../../codemap/nearest-tests.js';
import { isTestSide } from '../../toolchains/index.js';
import type { Import } from './example.js';
import type { Definition, Repository } from './repository.js';
import { isReachingModule, PURE_MODULES, topOf } from './safety.js';

const MAX_TESTS_ASKED = 6;
/** The names that people take for granted. */
const CUSTOMARY: Record<string, string> = {
  Decimal: 'decimal',
  Fraction: 'fractions',
  date: 'datetime',
  timedelta: 'datetime',
  Counter: 'collections',
  OrderedDict: 'collections',
  defaultdict: 'collections',
  deque: 'collections',
};

export interface Resolved {
  import: Import;
  /** Where it leads, if that is in the repository. */
  path?: string;
}

export const wordPattern = (name: string) => new RegExp(`(?<![\\w$])${name.replace(/\W/g, '\\$&')}(?![\\w$])`);

/** Finds out how a test can import the names that an issue uses. Where there is doubt, it gives nothing. */
export class Names {
  constructor(
    private readonly repository: Repository,
    private readonly issueText: string,
  ) {}

  /** The only definition of a name, or the only one in a file that the issue names. */
  definitionOf(name: string, canBeMethod = false): Definition | undefined {
    const all = this.repository.definitions(name).filter(({ parent }) => canBeMethod || !parent);
    const choices = [
      all,
      all.filter(({ path }) => this.issueText.includes(path)),
      all.filter(({ path }) => wordPattern(posix.parse(path).name).test(this.issueText)),
    ];
    return choices.find((some) => new Set(some.map(({ path }) => path)).size === 1)?.at(-1);
  }

  /** For a name that the issue imports itself. Its paths are those of the reporter's machine. */
  async stated(stated: Import): Promise<Resolved | undefined> {
    const { repository } = this;
    const from = repository.anchor(stated.from, 'snippet');
    const own = { ...stated, from };
    const path = repository.fileOf(own);
    if (repository.dialect === 'python') {
      if (from.startsWith('.')) return undefined;
      return path ? { import: own, path } : this.foreign(own);
    }
    if (!path && !from.startsWith('/') && !(await this.isOwnPackage(from))) return this.foreign(own);
    const isNamed = stated.member !== null && !['default', '*'].includes(stated.member);
    const usual = await this.unstated(isNamed ? (stated.member ?? '') : stated.local);
    if (usual?.path && (isNamed || !path || usual.path === path)) {
      return { ...usual, import: { ...usual.import, local: stated.local } };
    }
    return path ? { import: { ...own, from: await this.spelling(path) }, path } : undefined;
  }

  /** For a name that `from module import *` may have brought. */
  async fromWildcard(name: string, from: string): Promise<Resolved | undefined> {
    const wanted = { local: name, member: name, from };
    const path = this.repository.fileOf(wanted);
    const isOffered = path && wordPattern(name).test(await this.repository.text(path));
    return isOffered ? { import: wanted, path: this.definitionOf(name)?.path ?? path } : undefined;
  }

  async unstated(name: string): Promise<Resolved | undefined> {
    const definition = this.definitionOf(name);
    const usual = await this.asTestsImport(name, definition);
    if (usual) return usual;
    if (definition) return this.fromDefinition(definition);
    return this.repository.dialect === 'python' ? this.pythonModule(name) : undefined;
  }

  private async asTestsImport(name: string, definition: Definition | undefined): Promise<Resolved | undefined> {
    const { repository } = this;
    const word = wordPattern(name);
    const importsIt = (text = '') =>
      text.match(/^(?:from .*\([^)]*|import \{[^}]*|.*\b(?:import|require)\b.*)/gm)?.some((line) => word.test(line));
    const nearest = definition ? nearestTests(repository.map, definition.path) : [...repository.tests.keys()];
    const found: Resolved[] = [];
    for (const test of nearest.filter((path) => importsIt(repository.tests.get(path))).slice(0, MAX_TESTS_ASKED)) {
      const usual = (await repository.testFile(test)).imports.find(({ local }) => local === name);
      if (!usual || usual.from.startsWith('.')) continue;
      const path =
        repository.fileOf(usual) ??
        (usual.from.startsWith('/') ? (definition?.path ?? repository.sources[0]) : undefined);
      const resolved = path ? { import: usual, path: definition?.path ?? path } : this.foreign(usual);
      if (resolved && !isTestSide(path ?? '')) found.push(resolved);
    }
    return new Set(found.map(({ path }) => path)).size === 1 ? found[0] : undefined;
  }

  private async fromDefinition({ name, path }: Definition): Promise<Resolved | undefined> {
    const member = this.repository.dialect === 'python' ? name : exportOf(name, await this.repository.text(path));
    return member === undefined
      ? undefined
      : { import: { local: name, member, from: await this.spelling(path) }, path };
  }

  /** How the tests name a file when they import it, or else how they would. */
  private async spelling(path: string): Promise<string> {
    const { repository } = this;
    const nearest = [...nearestTests(repository.map, path), ...[...repository.tests.keys()].slice(0, 2)];
    const imports = (await Promise.all(nearest.map((test) => repository.testFile(test)))).flatMap(
      (file) => file.imports,
    );
    const usual = imports.find(
      ({ from }) => !from.startsWith('.') && repository.fileOf({ local: '', member: null, from }) === path,
    );
    if (usual) return usual.from;
    if (repository.dialect === 'python') return this.moduleOf(path);
    const example = imports.find(({ from }) => from.startsWith('/'))?.from;
    if (example === undefined || /\.[cm]?tsx?$/.test(example)) return `/${path}`;
    return `/${/\.[cm]?js$/.test(example) ? path.replace(/\.([cm]?)tsx?$/, '.$1js') : path.replace(/\.[jt]sx?$/, '')}`;
  }

  private moduleOf(path: string): string {
    const parts = path.replace(/(\/__init__)?\.py$/, '').split('/');
    const isPackage = (index: number) =>
      this.repository.map.files.has(`${parts.slice(0, index + 1).join('/')}/__init__.py`);
    const top = parts.findIndex((_, index) => isPackage(index));
    return parts.slice(top >= 0 ? top : parts.indexOf('src') + 1).join('.');
  }

  private pythonModule(name: string): Resolved | undefined {
    const [path, ...rivals] = this.repository.sources.filter((some) =>
      `/${some}`.replace(/(\/__init__)?\.py$/, '').endsWith(`/${name}`),
    );
    if (path && rivals.length === 0) {
      const parent = this.moduleOf(path).split('.').slice(0, -1).join('.');
      return { import: { local: name, member: parent ? name : null, from: parent || name }, path };
    }
    const from = Object.hasOwn(CUSTOMARY, name) ? CUSTOMARY[name] : undefined;
    if (from) return { import: { local: name, member: name, from } };
    // `datetime` is a module and a class.
    const isModule = PURE_MODULES.python.has(name) && !new RegExp(`(?<![.\\w])${name}\\(`).test(this.issueText);
    return isModule ? { import: { local: name, member: null, from: name } } : undefined;
  }

  /** Another's module is sure to be installed only if the tests use it already. */
  private foreign(wanted: Import): Resolved | undefined {
    const top = topOf(wanted.from);
    if (!top || isReachingModule(top) || /^_|^(os|sys|system|open)$/.test(wanted.member ?? '')) return undefined;
    const line = new RegExp(`(^import |^from |from ['"]|require\\(['"])${wordPattern(top).source}`, 'm');
    const isThere =
      PURE_MODULES[this.repository.dialect].has(top) ||
      [...this.repository.tests.values()].some((text) => line.test(text));
    return isThere ? { import: wanted } : undefined;
  }

  private async isOwnPackage(from: string): Promise<boolean> {
    return /"name"\s*:\s*"([^"]+)"/.exec(await this.repository.text('package.json'))?.[1] === from;
  }
}

/** The member under which a module of JavaScript offers a name. Nothing if it keeps it to itself. */
function exportOf(name: string, source: string): string | null | undefined {
  const has = (start: string) => new RegExp(`${start}${wordPattern(name).source}`).test(source);
  const declaration = String.raw`(?:async\s+)?(?:(?:function[\s*]+|(?:class|const|let|var|enum)\s+))`;
  if (has(String.raw`export\s+default\s+${declaration}?`)) return 'default';
  if (has(String.raw`module\.exports\s*=\s*${declaration}?`)) return null;
  const named = [
    String.raw`export\s+${declaration}`,
    String.raw`exports\.`,
    String.raw`(?:export|module\.exports\s*=)\s*\{[^}]*`,
  ];
  return named.some(has) ? name : undefined;
}
