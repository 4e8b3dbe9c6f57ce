import { posix } from 'node:path';
import MarkdownIt from 'markdown-it';
import { GENERATED_FOLDERS, linkDestination } from '../core/paths.js';
import type { BaseTree } from '../core/ports/source.js';
import { readDocument } from '../core/read-document.js';
import { cutMiddle, listSome, oneLine } from '../core/text.js';
import { visibleCharacters } from '../core/visible/characters.js';
import { tagged } from './prompts.js';

/** Guidance is sent with every model call. What was written for agents comes first, and so gets room first. */
const MAX_TOTAL_LENGTH = 24_000;
const MAX_FILE_LENGTH = 12_000;
const MIN_USEFUL_LENGTH = 500;
const SHORT_GUIDE_LENGTH = 1500;
const MAX_FILES = 20;
const MAX_NESTED_NAMED = 40;

const PLACES = ['.', '.github', '.claude', 'docs'];
const FOR_AGENTS = [/^agents\.md$/i, /^claude\.md$/i];
const FOR_CONTRIBUTORS = /^contributing(\.(md|markdown|rst|adoc|txt))?$/i;
const ABOUT_THE_WORK =
  /\b(test(s|ing)?|specs?|style|lint\w*|formatt\w+|indent\w*|naming|conventions?|commit messages?)\b/i;
const IMPORT = /(?<=^|\s)@((?:\\ |\S)*[\w/])/g;
/** Unlike `@alice` or `@types/node`. */
const LOOKS_LIKE_A_FILE = /^[.~/]|\.[a-z]+$/i;

interface Wanted {
  path: string;
  hasImports: boolean;
}

/** What the maintainers ask of contributors, as paragraphs for the overview. */
export async function describeGuidance(tree: BaseTree): Promise<string[]> {
  const paths = [...tree.entries.keys()];
  const general = [...FOR_AGENTS, FOR_CONTRIBUTORS].flatMap((name) =>
    PLACES.flatMap((place) => paths.filter((path) => folderOf(path) === place && name.test(posix.basename(path)))),
  );
  const wanted = general.map((path) => ({ path, hasImports: /claude\.md$/i.test(path) }));
  return [...(await readAll(tree, wanted)), ...describeNested(paths)];
}

const folderOf = (path: string) => posix.dirname(path).toLowerCase();

async function readAll(tree: BaseTree, queue: Wanted[]): Promise<string[]> {
  const paragraphs: string[] = [];
  const texts = new Set<string>();
  const expanded = new Set<string>();
  let room = MAX_TOTAL_LENGTH;
  for (const [index, { path, hasImports }] of queue.entries()) {
    if (index === MAX_FILES) return [...paragraphs, leftUnread(queue.slice(index).map((file) => file.path))];
    const name = oneLine(path, 200);
    const document = await readDocument(tree, path);
    if (document.kind === 'skipped') {
      paragraphs.push(`${name} ${document.reason}, so it was skipped.`);
      continue;
    }
    if (hasImports && !expanded.has(document.path)) {
      expanded.add(document.path);
      const { imports, notes } = importsOf(tree, document.path, document.text);
      queue.splice(index + 1, 0, ...imports);
      paragraphs.push(...notes);
    }
    const text = visibleCharacters(document.text).trim();
    if (text === '' || texts.has(text)) continue;
    texts.add(text);
    const wanted = FOR_CONTRIBUTORS.test(posix.basename(path)) ? onCodeAndTests(text) : text;
    const shown = room < MIN_USEFUL_LENGTH ? '' : cutMiddle(wanted, Math.min(room, MAX_FILE_LENGTH));
    room -= shown.length;
    if (shown) paragraphs.push(`The maintainers' guidance in ${name}:\n${tagged('guidance', shown)}`);
    if (shown !== text) paragraphs.push(leftUnread([path]));
  }
  return paragraphs;
}

/** Most of a long guide is about conduct, forks and releases, which is nothing to the agent. */
function onCodeAndTests(guide: string): string {
  if (guide.length <= SHORT_GUIDE_LENGTH) return guide;
  const parts = guide.split(/^(?=#{1,6} |.+\n[-=~^]{3,}$)/m);
  return parts.length > 1
    ? parts
        .filter((part) => ABOUT_THE_WORK.test(part))
        .join('')
        .trim()
    : guide;
}

const leftUnread = (paths: readonly string[]) =>
  `There is more guidance in ${oneLine(listSome(paths, MAX_FILES), 2000)} than fits here. Read it if you need it.`;

/** A CLAUDE.md takes in other files with `@path`, outside code, and so may they. */
function importsOf(tree: BaseTree, importer: string, text: string): { imports: Wanted[]; notes: string[] } {
  const tokens = new MarkdownIt({ html: true }).disable('emphasis').parse(text, {});
  const words = tokens.flatMap(({ children }) => children ?? []).filter(({ type }) => type === 'text');
  const targets = words.flatMap(({ content }) => Array.from(content.matchAll(IMPORT), ([, target = '']) => target));
  const found = [...new Set(targets)].slice(0, MAX_FILES).map((target) => ({
    target,
    path: target.startsWith('~') ? null : linkDestination(importer, target.replaceAll('\\ ', ' ')),
  }));
  const isOutside = found.some(({ path }) => path === null);
  return {
    imports: found.flatMap(({ target, path }) =>
      path !== null && (tree.entries.has(path) || LOOKS_LIKE_A_FILE.test(target)) ? { path, hasImports: true } : [],
    ),
    notes: isOutside ? [`What ${oneLine(importer, 200)} imports from outside the repository was skipped.`] : [],
  };
}

/** Which of these applies is known only once the fault is found, so they are named and not quoted. */
function describeNested(paths: readonly string[]): string[] {
  const nested = paths
    .filter((path) => !PLACES.includes(folderOf(path)) && FOR_AGENTS.some((name) => name.test(posix.basename(path))))
    .filter((path) => !path.split('/').some((part) => GENERATED_FOLDERS.has(part) || part === 'vendor'))
    .sort((a, b) => a.split('/').length - b.split('/').length)
    .map((path) => oneLine(path, 200));
  if (nested.length === 0) return [];
  return [
    `Some folders have guidance of their own: ${listSome(nested, MAX_NESTED_NAMED)}. Before you change a file, read the nearest of these above it. Where they differ, the nearest counts.`,
  ];
}
