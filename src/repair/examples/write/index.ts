import { posix } from 'node:path';
import { distance } from '../../../codemap/layout.js';
import { nearestTests } from '../../../codemap/nearest-tests.js';
import { type Patch, toPatch } from '../../../core/patch.js';
import type { BaseTree } from '../../../core/ports/source.js';
import { testsIn } from '../../../core/test-run.js';
import type { Baseline } from '../../../verify/baseline.js';
import { codeOf } from '../code.js';
import type { Example, Import } from '../example.js';
import { importsOf } from '../imports.js';
import type { Repository, TestFile } from '../repository.js';
import { javascript } from './javascript.js';
import { habitsIn, polished } from './layout.js';
import { python } from './python.js';
import { freeName, type Site, type Writer } from './writer.js';

const WRITERS = { python, javascript };

export interface Setting {
  repository: Repository;
  tree: BaseTree;
  baseline: Baseline | null;
}

/** The examples as tests at the end of the nearest test file, where that is safe, and in a new file. */
export async function writeTests(examples: Example[], setting: Setting): Promise<{ added?: Patch; apart?: Patch }> {
  const { repository, baseline } = setting;
  const [first] = examples;
  if (!first) return {};
  const writer = WRITERS[repository.dialect];
  const { neighbour, isOwn } = await neighbourOf(first.about, setting);
  const source = await repository.text(first.about.path);
  const scripts = /"scripts"\s*:\s*\{[^}]*/.exec(await repository.text('package.json'))?.[0] ?? '';
  const tooling = `${baseline?.command ?? ''}\n${repository.dialect === 'python' ? '' : scripts}\n`;
  const site = { neighbour, tooling, habits: habitsIn(neighbour?.text ?? source, writer.habits) };
  const path = newPath(first, neighbour, source, repository);
  return {
    added:
      neighbour && isOwn
        ? await addTo(neighbour, examples, { ...site, path: neighbour.path }, writer, setting)
        : undefined,
    apart: await create(examples, { ...site, path }, writer, setting),
  };
}

/** The nearest test file that the test command is known to run. It `isOwn` if it is about the same source. */
async function neighbourOf({ name, path: source }: Example['about'], { repository, baseline }: Setting) {
  const results = baseline ? testsIn(baseline.run) : [];
  const running = new Set(results.filter(({ name, status }) => name && status !== 'skipped').map(({ file }) => file));
  const all = [...repository.tests.keys()];
  const known = baseline?.isPartial ? [] : all.filter((path) => running.has(path));
  const usable = known.length > 0 ? known : all;
  const bare = (text: string) => text.replace(/^test_|\.(test|spec)$|[_-]/g, '').toLowerCase();
  const namesakes = usable.filter((path) => bare(posix.parse(path).name) === bare(name));
  const nearest = [...(namesakes.length === 1 ? namesakes : []), ...nearestTests(repository.map, source)];
  const own = nearest.find((path) => usable.includes(path));
  const path = own ?? usable.sort((a, b) => distance(a, source) - distance(b, source))[0];
  return { neighbour: path ? await repository.testFile(path) : null, isOwn: own !== undefined };
}

/** Named as the neighbour is, so that the same pattern finds it. */
function newPath(
  { about }: Example,
  neighbour: TestFile | null,
  source: string,
  { tree, dialect }: Repository,
): string {
  const isPython = dialect === 'python';
  const topic =
    about.name
      .replace(/([a-z\d])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.join(isPython ? '_' : '-') ?? 'examples';
  const extension = /^(import|export) /m.test(source)
    ? about.path.replace(/.*\.(\w+?)x?$/, '$1').replace(/^js$/, 'mjs')
    : 'js';
  const { dir, base } = posix.parse(neighbour?.path ?? (isPython ? 'tests/test_x.py' : `test/x.test.${extension}`));
  const prefix = /^tests?[_-]/.exec(base)?.[0] ?? (/^tests?\.py$/.test(base) ? 'test_' : '');
  const suffix = /([._-](tests?|spec))?\.\w+$/.exec(base.replace(/^test\.(?=\w*[jt]s)/, 'x.test.'))?.[0] ?? '';
  const name = (number: string) => posix.join(dir, `${prefix}${topic}${number}${suffix}`);
  // pytest refuses two modules of one name in folders that are no packages.
  const names = new Set([...tree.entries.keys()].map((path) => (isPython ? posix.basename(path) : path).toLowerCase()));
  return freeName(
    name,
    (path) => names.has((isPython ? posix.basename(path) : path).toLowerCase()),
    isPython ? '_' : '-',
  );
}

/** The imports and the tests as text. Nothing if two of the imports, or one and the file, claim a name. */
async function draft(examples: Example[], site: Site, writer: Writer, file?: TestFile) {
  const tests = writer.tests(examples, site);
  if (!tests) return undefined;
  const present = [...(file?.imports ?? [])];
  const defined = file?.statements.filter((node) => importsOf(node).length === 0).flatMap((node) => codeOf(node).binds);
  const missing: Import[] = [];
  for (const wanted of [...tests.imports, ...examples.flatMap(({ imports }) => imports)]) {
    const namesakes = present.filter(({ local }) => local === wanted.local);
    if (namesakes.some(({ from, member }) => from === wanted.from && member === wanted.member)) continue;
    if (namesakes.length > 0 || defined?.includes(wanted.local)) return undefined;
    present.push(wanted);
    missing.push(wanted);
  }
  const head = await polished(
    writer
      .imports(missing, site)
      .map((line) => `${line}\n`)
      .join(''),
    site.path,
    site.habits,
  );
  const body = await polished(`${tests.code}\n`, site.path, site.habits);
  return head === undefined || body === undefined ? undefined : { head, body };
}

async function create(examples: Example[], site: Site, writer: Writer, { tree }: Setting): Promise<Patch | undefined> {
  const parts = await draft(examples, site, writer);
  if (!parts) return undefined;
  const file = (path: string, text: string) => ({
    path,
    before: null,
    after: { mode: '100644', bytes: Buffer.from(text) } as const,
  });
  // unittest looks only in folders that are packages.
  const marker = posix.join(posix.dirname(site.path), '__init__.py');
  const needsMarker =
    writer === python && !site.neighbour && !site.tooling.includes('pytest') && !tree.entries.has(marker);
  const text = withLineEnds(parts.head.trimEnd() + writer.gap + parts.body, site);
  return toPatch([file(site.path, text), ...(needsMarker ? [file(marker, '')] : [])]);
}

async function addTo(
  file: TestFile,
  examples: Example[],
  site: Site,
  writer: Writer,
  { tree }: Setting,
): Promise<Patch | undefined> {
  const { path, text, statements } = file;
  const before = await tree.read(path);
  const hasExclusiveTest = /\b(it|test|describe)\.only\(/.test(text);
  // The text may have lost a byte order mark or another encoding.
  if (!before?.bytes.equals(Buffer.from(text)) || hasExclusiveTest) return undefined;
  const firstTest = statements.findIndex((node) => /^(@|(async )?def |class |(it|test|describe)\b)/.test(node.text));
  const lastImport = statements
    .slice(0, firstTest < 0 ? undefined : firstTest)
    .findLast((node) => importsOf(node).length > 0);
  const parts = lastImport && (await draft(examples, site, writer, file));
  if (!parts) return undefined;
  const top = text.indexOf('\n', lastImport.end) + 1;
  const end = statements.find((node) => node.text.startsWith('if __name__'))?.start ?? text.length;
  const addition = writer.gap + parts.body + (end < text.length ? writer.gap.slice(1) : '');
  const after =
    text.slice(0, top) +
    withLineEnds(parts.head, site) +
    text.slice(top, end).trimEnd() +
    withLineEnds(addition, site) +
    text.slice(end);
  return [{ path, before, after: { mode: before.mode, bytes: Buffer.from(after) } }];
}

function withLineEnds(text: string, { neighbour }: Site): string {
  return neighbour?.text.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
}
