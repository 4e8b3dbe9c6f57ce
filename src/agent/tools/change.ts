import { z } from 'zod';
import { editBytes, encodingOf, fitsLatin1 } from '../../core/edit-file.js';
import { type FileState, MAX_PATCH_BYTES, toPatch } from '../../core/patch.js';
import { count, cutMiddle, isBinary } from '../../core/text.js';
import type { Workspace } from '../workspace.js';
import { changedLines, firstLines } from './lines.js';
import { syntaxWarnings } from './syntax-check.js';
import { onlyFailures } from './test-output.js';
import { defineTool, Refusal } from './tool.js';

const MAX_COMMAND_OUTPUT = 8000;
const MAX_EDITED_LENGTH = 4000;
const DEFAULT_TIMEOUT_SECONDS = 120;

interface Context {
  workspace: Workspace;
}

interface EditedFile {
  path: string;
  before: FileState;
  after: FileState;
}

export const editFiles = defineTool(
  'edit_files',
  'Replaces text in files, all or none. Each old_text must stand in exactly one place.',
  z.object({ edits: z.array(z.object({ path: z.string(), old_text: z.string(), new_text: z.string() })).min(1) }),
  async ({ edits }, { workspace }: Context) => {
    const edited = new Map<string, EditedFile>();
    for (const edit of edits) {
      const { path, file } = await workspace.read(edit.path);
      const result = editBytes((edited.get(path)?.after ?? file).bytes, edit.old_text, edit.new_text);
      if (result.kind === 'refused') throw new Refusal(`${path}: ${result.reason} No file was changed.`);
      edited.set(path, { path, before: file, after: { mode: file.mode, bytes: result.bytes } });
    }
    const patch = toPatch([...edited.values()]);
    await workspace.edit(patch);
    return { text: [...(await syntaxWarnings(patch)), ...describeEdits([...edited.values()])].join('\n') };
  },
  { effect: 'changes' },
);

function describeEdits(edited: readonly EditedFile[]): string[] {
  return edited.flatMap(({ path, before, after }) => {
    const lines = changedLines(before.bytes, after.bytes);
    const shown = firstLines(lines, MAX_EDITED_LENGTH / edited.length);
    const note = shown.length < lines.length ? [`[... ${count(lines.length - shown.length, 'more line')}]`] : [];
    return [`Edited ${path}:`, ...shown, ...note];
  });
}

export const writeFile = defineTool(
  'write_file',
  'Makes a file, or replaces all of one.',
  z.object({ path: z.string(), content: z.string() }),
  async (input, { workspace }: Context) => {
    const { path, file } = await workspace.find(input.path);
    if (!file) await workspace.checkRoomFor(path);
    const bytes = file ? inTheMannerOf(file.bytes, input.content) : Buffer.from(input.content);
    if (bytes.length > MAX_PATCH_BYTES) throw new Refusal(`A file may hold ${MAX_PATCH_BYTES / 2 ** 20} MB at most.`);
    const patch = [{ path, before: file, after: { mode: file?.mode ?? '100644', bytes } }];
    await workspace.edit(patch);
    const done = `${file ? 'Replaced' : 'Made'} ${path} (${count(bytes.length, 'byte')}).`;
    return { text: [...(await syntaxWarnings(patch)), done].join('\n') };
  },
  { effect: 'changes' },
);

/** The model never sees line ends, a byte order mark or the encoding, so a file that it writes anew keeps those. */
function inTheMannerOf(old: Buffer, content: string): Buffer {
  if (isBinary(old)) return Buffer.from(content);
  const oldText = old.toString();
  const text = /^[^\n]*\r\n/.test(oldText) ? content.replace(/\r?\n/g, '\r\n') : content;
  const marked = oldText.startsWith('\ufeff') ? text.replace(/^\ufeff?/, '\ufeff') : text;
  return Buffer.from(marked, fitsLatin1(marked) ? encodingOf(old) : 'utf8');
}

export const runCommand = defineTool(
  'run_command',
  "Runs sh in the repository's root. Nothing keeps running afterwards.",
  z.object({ command: z.string().min(1), timeout_seconds: z.number().positive().default(DEFAULT_TIMEOUT_SECONDS) }),
  async ({ command, timeout_seconds }, { workspace }: Context) => {
    const { exitCode, output, durationMs } = await workspace.runForAgent(command, timeout_seconds * 1000);
    const status =
      exitCode === null ? `stopped after ${Math.round(durationMs / 1000)} seconds` : `exit status ${exitCode}`;
    return {
      text: `${cutMiddle(onlyFailures(command, output.trimEnd()), MAX_COMMAND_OUTPUT)}\n[${status}]`.trimStart(),
    };
  },
  { effect: 'changes' },
);

export const installDependencies = defineTool(
  'install_dependencies',
  'After a change to a manifest: installs it, and updates the lock file.',
  z.object({}),
  async (_, { workspace }: Context) => {
    await workspace.install();
    return { text: 'Installed.' };
  },
  { effect: 'changes' },
);
