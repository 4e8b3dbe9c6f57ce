import { posix } from 'node:path';
import { READERS } from '../../codemap/languages/index.js';
import { isManifest, Layout } from '../../codemap/layout.js';
import type { CodeMap } from '../../codemap/map.js';
import type { CodeSymbol } from '../../core/code-map.js';
import type { TreeView } from '../../core/ports/source.js';
import { decodeText } from '../../core/text.js';
import { languageOf } from '../../syntax/languages.js';
import { partsOf, type SyntaxNode } from '../../syntax/node.js';
import { parse } from '../../syntax/parse.js';
import { holdsTests, isTestSide } from '../../toolchains/index.js';
import type { Dialect } from './code.js';
import type { Import } from './example.js';
import { importsOf } from './imports.js';

const MAX_TESTS_READ = 1000;
const NOT_THE_PRODUCT = /(^|\/)(docs?|examples?|benchmarks?|bench|scripts)\/|\.d\.[cm]?ts$/;
const HAS_TESTS = { python: /^\s*(async )?def test/m, javascript: /^\s*(it|test)(\.\w+)?\(/m };

export interface Definition extends CodeSymbol {
  path: string;
}

export interface TestFile {
  path: string;
  text: string;
  statements: SyntaxNode[];
  imports: Import[];
}

/** The part of a repository that is in one language. */
export class Repository {
  readonly sources: string[];
  /** The text of each file that has tests in it. */
  readonly tests = new Map<string, string>();
  private readonly layout: Layout;
  private readonly texts = new Map<string, string>();

  private constructor(
    readonly tree: TreeView,
    readonly map: CodeMap,
    readonly dialect: Dialect,
  ) {
    this.layout = new Layout(map.files);
    this.sources = this.paths().filter((path) => !isTestSide(path) && !NOT_THE_PRODUCT.test(path));
  }

  static async open(tree: TreeView, map: CodeMap, dialect: Dialect): Promise<Repository> {
    const repository = new Repository(tree, map, dialect);
    const tests = repository.paths().filter(holdsTests).slice(0, MAX_TESTS_READ);
    for await (const { path, bytes } of tree.files([...[...tree.entries.keys()].filter(isManifest), ...tests])) {
      const text = decodeText(bytes);
      repository.texts.set(path, text);
      if (isManifest(path)) repository.layout.addManifest(path, text);
      else if (HAS_TESTS[dialect].test(text)) repository.tests.set(path, text);
    }
    return repository;
  }

  /** Empty for a file that does not exist. */
  async text(path: string): Promise<string> {
    if (!this.texts.has(path) && this.tree.entries.has(path)) {
      for await (const { bytes } of this.tree.files([path])) this.texts.set(path, decodeText(bytes));
    }
    return this.texts.get(path) ?? '';
  }

  async testFile(path: string): Promise<TestFile> {
    const text = await this.text(path);
    const statements = partsOf((await parse(path, Buffer.from(text)))?.root);
    const imports = statements.flatMap(importsOf).map((some) => ({ ...some, from: this.anchor(some.from, path) }));
    return { path, text, statements, imports };
  }

  definitions(name: string): Definition[] {
    return this.sources.flatMap(
      (path) =>
        this.map.files.get(path)?.symbols.flatMap((some) => (some.name === name ? { ...some, path } : [])) ?? [],
    );
  }

  /** The file of this repository that an import leads to. */
  fileOf({ from, member }: Import): string | undefined {
    const name = this.dialect === 'python' ? [from, member ?? []].flat().join(' ') : from.replace(/^\//, './');
    return READERS[this.dialect].resolve(name, { path: 'test', mentions: new Set() }, this.layout)[0];
  }

  /** Makes a relative import of JavaScript independent of the file that it stands in. */
  anchor(from: string, importer: string): string {
    const isRelative = this.dialect === 'javascript' && from.startsWith('.');
    return isRelative ? posix.join('/', posix.dirname(importer), from) : from;
  }

  private paths(): string[] {
    return [...this.map.files.keys()].filter((path) => languageOf(path)?.family === this.dialect);
  }
}
