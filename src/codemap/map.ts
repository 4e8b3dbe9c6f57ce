import type { CodeSymbol } from '../core/code-map.js';
import type { MapCache } from '../core/ports/map-cache.js';
import type { TreeView } from '../core/ports/source.js';
import { decodeText } from '../core/text.js';
import { languageOf } from '../syntax/languages.js';
import { Pace } from '../syntax/pace.js';
import { isTestSide } from '../toolchains/test-side.js';
import { type Facts, keyOf, readFacts } from './facts.js';
import { READERS } from './languages/index.js';
import { isManifest, Layout } from './layout.js';
import { isCode, MAX_FILES, MAX_TOTAL_BYTES, type Omission, omissionByName } from './selection.js';

export interface MappedFile {
  path: string;
  /** In reading order, so each comes before those inside it. */
  symbols: CodeSymbol[];
  /** Only files of the repository. */
  imports: string[];
  importedBy: string[];
}

export interface CodeMap {
  /** Every source file, tests included, in git's order. */
  files: ReadonlyMap<string, MappedFile>;
  /** The source files that were left out. */
  omitted: ReadonlyMap<string, Omission>;
}

/** Reads every source file that the cache does not know. It never holds the event loop for long. */
export async function mapCode(tree: TreeView, signal: AbortSignal, cache?: MapCache): Promise<CodeMap> {
  const pace = new Pace(signal);
  const { keys, omitted } = await select(tree, pace);
  const facts = await factsOf(tree, keys, pace, cache);
  const files = new Map<string, MappedFile>();
  for (const path of tree.entries.keys()) {
    const { omission, symbols } = facts.get(path) ?? {};
    if (omission) omitted.set(path, omission);
    else if (symbols) files.set(path, { path, symbols, imports: [], importedBy: [] });
  }

  const layout = new Layout(files);
  const manifests = [...tree.entries].filter(([path, { size }]) => isManifest(path) && !omissionByName(path, size));
  for await (const { path, bytes } of tree.files(manifests.map(([name]) => name))) {
    layout.addManifest(path, decodeText(bytes));
  }
  for (const file of files.values()) {
    file.imports = importsOf(file.path, facts.get(file.path), layout);
    for (const imported of file.imports) files.get(imported)?.importedBy.push(file.path);
    await pace.breathe();
  }
  return { files, omitted };
}

/** The files to read, each with its key in the cache. Where there are too many, tests are the first to go. */
async function select({ entries }: TreeView, pace: Pace) {
  const omitted = new Map<string, Omission>();
  const sources: { path: string; blobId: string; size: number }[] = [];
  const tests: typeof sources = [];
  for (const [path, { mode, blobId, size }] of entries) {
    if (mode === '120000' || !isCode(path)) continue;
    const omission = omissionByName(path, size);
    if (omission) omitted.set(path, omission);
    else (isTestSide(path) ? tests : sources).push({ path, blobId, size });
    await pace.breathe();
  }
  const keys = new Map<string, string>();
  let totalBytes = 0;
  for (const { path, blobId, size } of [...sources, ...tests]) {
    totalBytes += size;
    if (keys.size < MAX_FILES && totalBytes <= MAX_TOTAL_BYTES) keys.set(path, keyOf(path, blobId));
    else omitted.set(path, 'over the limit');
  }
  return { keys, omitted };
}

async function factsOf(tree: TreeView, keys: ReadonlyMap<string, string>, pace: Pace, cache?: MapCache) {
  const cached = (await cache?.load(tree.origin)) ?? new Map<string, string>();
  const current = new Map<string, string>();
  const facts = new Map<string, Facts>();
  // Facts always pass through JSON: a name sliced from a file's text would keep all that text in memory.
  const keep = (path: string, json: string) => {
    current.set(keys.get(path) ?? '', json);
    facts.set(path, JSON.parse(json));
  };
  for (const [path, key] of keys) {
    const json = cached.get(key);
    if (json) keep(path, json);
    await pace.breathe();
  }

  const unread = [...keys.keys()].filter((path) => !facts.has(path));
  try {
    for await (const { path, bytes } of tree.files(unread)) {
      keep(path, JSON.stringify(await readFacts(path, bytes, pace)));
      await pace.breathe();
    }
  } finally {
    // What other commits had stays behind this one's, as far as there is room.
    if (unread.length > 0) await cache?.save(tree.origin, new Map([...current, ...cached]));
  }
  return facts;
}

function importsOf(path: string, facts: Facts | undefined, layout: Layout): string[] {
  const family = languageOf(path)?.family;
  if (!family || !facts) return [];
  const importer = { path, mentions: new Set(facts.mentions) };
  const found = facts.imports.flatMap((imported) => READERS[family].resolve(imported, importer, layout));
  return [...new Set(found)].filter((other) => other !== path).sort();
}
