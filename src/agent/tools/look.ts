import { z } from 'zod';
import { GENERATED_FOLDERS } from '../../core/paths.js';
import { count, isBinary, shellQuote } from '../../core/text.js';
import { listPaths } from '../list-paths.js';
import type { Workspace } from '../workspace.js';
import { firstLines, linesOf, numbered } from './lines.js';
import { defineTool, Refusal } from './tool.js';

const MAX_PAGE_LENGTH = 16_000;
const MAX_MATCH_LINES = 150;

interface Context {
  workspace: Workspace;
}

const pathInput = z.string().default('.');

/** POSIX `find`, since an image may have nothing better. */
function findFiles(path: string): string {
  const generated = [...GENERATED_FOLDERS].map((name) => `-name ${name}`).join(' -o ');
  return `find ${shellQuote(path === '.' ? '.' : `./${path}`)} \\( ${generated} \\) -prune -o`;
}

/** `find` matches only a file's own name, and knows no `{a,b}`. */
function namedLike(glob: string): string {
  const name = glob.replace(/^.*\//, '');
  const [, head = '', choices, tail = ''] = /^(.*)\{(.*)\}(.*)$/.exec(name) ?? [];
  const names = choices?.split(',').map((choice) => head + choice + tail) ?? [name];
  return `\\( ${names.map((one) => `-name ${shellQuote(one)}`).join(' -o ')} \\)`;
}

export const listFiles = defineTool(
  'list_files',
  'Lists the files under a folder.',
  z.object({ path: pathInput }),
  async (input, { workspace }: Context) => {
    const path = workspace.normalize(input.path);
    const { output } = await workspace.run('list_files', `${findFiles(path)} ! -type d -print`);
    const paths = output.split('\n').flatMap((line) => (line.startsWith('./') ? line.slice(2) : []));
    if (paths.length === 0) throw new Refusal(`There are no files under ${input.path}.`);
    const isPartial = paths.length < output.trim().split('\n').length;
    const note = isPartial ? '\n[Too many files: some are missing here. List a smaller folder.]' : '';
    return { text: listPaths(paths.sort(), path === '.' ? '' : `${path}/`) + note };
  },
  { effect: 'looks' },
);

export const readFile = defineTool(
  'read_file',
  'Shows lines of a file, as `number|text`.',
  z.object({ path: z.string(), start_line: z.number().min(1).optional(), end_line: z.number().min(1).optional() }),
  async ({ path, start_line = 1, end_line }, { workspace }: Context) => {
    const { file } = await workspace.read(path);
    if (isBinary(file.bytes)) throw new Refusal(`${path} is a binary file of ${count(file.bytes.length, 'byte')}.`);
    const lines = linesOf(file.bytes);
    const first = Math.floor(start_line);
    const page = firstLines(numbered(lines.slice(first - 1, end_line), first), MAX_PAGE_LENGTH);
    if (page.length === 0) return { text: `Nothing to show: ${path} has ${count(lines.length, 'line')}.` };
    const last = first + page.length - 1;
    const cut = last < Math.min(end_line ?? lines.length, lines.length) ? '; no more fit in one result' : '';
    const note = page.length < lines.length ? [`[lines ${first}-${last} of ${lines.length}${cut}]`] : [];
    return { text: [...page, ...note].join('\n') };
  },
  { effect: 'looks' },
);

export const search = defineTool(
  'search',
  'Finds a regular expression in files, with `context` lines around each match.',
  z.object({
    pattern: z.string().min(1),
    path: pathInput,
    glob: z.string().optional(),
    context: z.number().min(0).default(0),
  }),
  async ({ pattern, path, glob, context }, { workspace }: Context) => {
    const names = glob ? `${namedLike(glob)} ` : '';
    const around = context >= 1 ? `-C ${Math.floor(Math.min(context, MAX_MATCH_LINES / 2))} ` : '';
    // Models write Perl's syntax; not every grep reads it. /dev/null makes grep name the file even if there is one.
    const command = `if echo a | grep -qP a 2>/dev/null; then s=-P; else s=-E; fi; ${findFiles(workspace.normalize(path))} -type f ${names}-exec grep -n $s ${around}-e ${shellQuote(pattern)} /dev/null {} + | cut -c 1-300`;
    const { output, exitCode } = await workspace.run('search', command);
    if (exitCode === null) throw new Refusal('The search took too long. Narrow it, or simplify the pattern.');
    const lines = output
      .split('\n')
      .filter((line) => line && !/^(grep: .*: binary file matches|Binary file .* matches)$/.test(line));
    if (lines.length === 0) return { text: 'No matches.' };
    return {
      text:
        groupByFile(lines.slice(0, MAX_MATCH_LINES)) +
        (lines.length > MAX_MATCH_LINES ? '\n[... more matches: narrow the search]' : ''),
    };
  },
  { effect: 'looks' },
);

/** Names each file once, in place of on every line. */
function groupByFile(lines: readonly string[]): string {
  const isContextIn = (name: string, line: string) =>
    line.startsWith(`./${name}-`) && /^-\d+-/.test(line.slice(name.length + 2));
  // A line of context that holds `:12:` looks like a match in a file with a longer name.
  const names = lines.flatMap((line) => /^\.\/(.+?):\d+:/.exec(line)?.[1] ?? []);
  const files = names.filter((name) => !names.some((other) => isContextIn(other, `./${name}`)));
  let current: string | undefined;
  return lines
    .flatMap((line) => {
      const file = files.find((name) => line.startsWith(`./${name}:`) || isContextIn(name, line));
      if (!file) return line;
      const heading = file === current ? [] : [`${file}:`];
      current = file;
      return [...heading, line.slice(file.length + 3).replace(/^(\d+)[:-]/, '$1|')];
    })
    .join('\n');
}
