import { spawn } from 'node:child_process';
import * as fs from 'node:fs';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { PatchPilotError } from '../../core/errors.js';
import { isTreePath } from '../../core/paths.js';
import { listSome } from '../../core/text.js';
import { HOST_LABEL, isOrphan, ownerLabels, thisHost } from '../sandboxes/owner.js';

// No file system changes several files at once. So every step is a rename or a new folder, is written down first, and
// can be undone by whoever finds it half done: this process, a guard that outlives it, or the next run.

const STAGING_PREFIX = '.patchpilot-';
const JOURNAL = 'journal.json';

const pathSchema = z.string().refine(isTreePath);
/** Paths are from the root. With no `from`, a folder is made. */
const stepSchema = z.object({ from: pathSchema.nullable(), to: pathSchema });
export type SwapStep = z.infer<typeof stepSchema>;

const journalSchema = z.object({
  version: z.literal(1),
  owner: z.record(z.string(), z.string()),
  /** Of the staging folder. A journal that came with the repository cannot know it. */
  inode: z.number(),
  /** `stamp` tells a file that we moved in from one that has been edited since. */
  steps: z.array(stepSchema.extend({ stamp: z.string().nullable() })),
});

/** `undo` for a shell, which waits for our end of its input to close. Its arguments are the steps, last first. */
const GUARD = `read -r _; staging=$1; shift
there() { [ -e "$1" ] || [ -L "$1" ]; }
if there "$staging/${JOURNAL}"; then
  while [ $# -gt 0 ]; do
    if [ -z "$1" ]; then rmdir "./$2"; elif there "./$2" && ! there "./$1"; then mv "./$2" "./$1" || exit; fi
    shift 2
  done
  for old in "$staging"/old-*; do there "$old" && exit; done
fi
rm -rf "$staging"`;

export function statOf(root: string, path: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(join(root, path), { throwIfNoEntry: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOTDIR') return undefined;
    throw error;
  }
}

export function attempt(step: () => void): boolean {
  try {
    step();
    return true;
  } catch {
    return false;
  }
}

/**
 * Takes all of the steps or none.
 * @param plan gives them, with names in a new folder under the root: `new-*` for what comes in, `old-*` for what goes
 * @param fill writes the new files there
 */
export function swap(root: string, plan: (staging: string) => SwapStep[], fill: (staging: string) => void): void {
  const staging = basename(fs.mkdtempSync(join(root, STAGING_PREFIX)));
  let steps: SwapStep[] = [];
  let dismissGuard = () => {};
  try {
    const planned = plan(staging);
    dismissGuard = startGuard(root, staging, planned);
    fill(staging);
    writeJournal(root, staging, planned);
    steps = planned;
    for (const step of steps) take(root, step);
    fs.rmSync(join(root, staging, JOURNAL));
    attempt(() => fs.rmSync(join(root, staging), { recursive: true }));
  } catch (error) {
    if (!undo(root, staging, steps)) throw notUndone(join(root, staging));
    throw error;
  } finally {
    dismissGuard();
  }
}

function take(root: string, { from, to }: SwapStep): void {
  const there = statOf(root, to);
  if (from === null) {
    // One level at a time: `mkdir` then fails on a link, where the recursive form would go through it.
    if (!there?.isDirectory()) fs.mkdirSync(join(root, to));
    return;
  }
  // Whatever is there by now is not what the check saw: on some systems, `A` is the `a` just written.
  if (there) throw filesChanged([to]);
  fs.renameSync(join(root, from), join(root, to));
}

export const filesChanged = (paths: string[]) =>
  new PatchPilotError(
    'files_changed',
    `Nothing was written, because these have changed since the run began: ${listSome(paths, 20)}.`,
    'Merge the diff in by hand, or run again on the files as they are now.',
  );

/** Safe to repeat, and passes over the steps that were not taken. False if an old file is still in the staging folder. */
function undo(root: string, staging: string, steps: readonly SwapStep[]): boolean {
  for (const { from, to } of steps.toReversed()) {
    attempt(() => {
      if (from === null) fs.rmdirSync(join(root, to));
      else if (statOf(root, to) && !statOf(root, from)) fs.renameSync(join(root, to), join(root, from));
    });
  }
  if (fs.readdirSync(join(root, staging)).some((name) => name.startsWith('old-'))) return false;
  fs.rmSync(join(root, staging), { recursive: true, force: true });
  return true;
}

const notUndone = (staging: string) =>
  new PatchPilotError(
    'source_failed',
    'The writing of a patch was cut short, and not every file could be put back.',
    `See \`git status\`. The files that were replaced are in ${staging}, where ${JOURNAL} lists them. Then delete that folder.`,
  );

const stampOf = (stats: fs.Stats | undefined) => (stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : null);

function writeJournal(root: string, staging: string, steps: readonly SwapStep[]): void {
  const journal: z.infer<typeof journalSchema> = {
    version: 1,
    owner: ownerLabels(),
    inode: fs.statSync(join(root, staging)).ino,
    steps: steps.map((step) => ({
      ...step,
      stamp: step.from?.startsWith(`${staging}/`) ? stampOf(statOf(root, step.from)) : null,
    })),
  };
  fs.writeFileSync(join(root, staging, JOURNAL), JSON.stringify(journal, null, 2), { flush: true });
}

/** Where there is no shell, or the steps are too many for one, the journal alone has to serve. */
function startGuard(root: string, staging: string, steps: readonly SwapStep[]): () => void {
  if (process.platform === 'win32') return () => {};
  const args = steps.toReversed().flatMap(({ from, to }) => [from ?? '', to]);
  try {
    const options = { cwd: root, detached: true };
    const guard = spawn('sh', ['-c', GUARD, 'sh', staging, ...args], {
      ...options,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    guard.on('error', () => {}).unref();
    return () => guard.stdin.destroy();
  } catch {
    return () => {};
  }
}

/** Puts back what a process had replaced when it died together with its guard. True if there was anything. */
export function undoUnfinishedSwaps(root: string): boolean {
  const unfinished = fs
    .readdirSync(root)
    .filter((name) => name.startsWith(STAGING_PREFIX))
    .flatMap((staging) => readJournal(root, staging) ?? []);
  for (const { staging, steps } of unfinished) {
    const isEdited = steps.some(
      ({ from, to, stamp }) => from && stamp && !statOf(root, from) && stampOf(statOf(root, to)) !== stamp,
    );
    if (isEdited || !undo(root, staging, steps)) throw notUndone(join(root, staging));
  }
  return unfinished.length > 0;
}

function readJournal(root: string, staging: string) {
  try {
    const { owner, inode, steps } = journalSchema.parse(
      JSON.parse(fs.readFileSync(join(root, staging, JOURNAL), 'utf8')),
    );
    const isAtWork = owner[HOST_LABEL] === thisHost() && !isOrphan(owner);
    return !isAtWork && inode === statOf(root, staging)?.ino ? { staging, steps } : null;
  } catch {
    return null;
  }
}
