import { join } from 'node:path';
import { withDir } from 'tmp-promise';
import { hasCode } from '../../core/errors.js';
import type { FileState, Patch } from '../../core/patch.js';
import { listSome } from '../../core/text.js';
import { type Git, gitIn, lineOf, recordsOf } from './git.js';
import { ABSENT, type IndexEntry, writeTree } from './objects.js';
import { findRepository, resolveName, userVariables } from './user-repository.js';

export type CommitResult = { kind: 'committed'; commit: string } | { kind: 'left'; reason: string };

const OPERATIONS = { MERGE_HEAD: 'merge', CHERRY_PICK_HEAD: 'cherry-pick', REVERT_HEAD: 'revert' };
const OWN_IDENTITY = { NAME: 'PatchPilot', EMAIL: 'patchpilot@localhost' };

const left = (reason: string): CommitResult => ({ kind: 'left', reason });

/**
 * Commits a patch that has been written to the folder, and nothing else: what the user has staged stays staged. Only
 * git's plumbing is used, so no hook runs.
 */
export async function commitFiles(folder: string, patch: Patch, message: string): Promise<CommitResult> {
  try {
    const repository = await findRepository(folder);
    if (!repository) return left('the folder is not in a git repository');
    const { prefix } = repository;
    const git = gitIn(join(folder, prefix.replace(/[^/]+/g, '..')), userVariables());
    const fromRoot = patch.map((change) => ({ ...change, path: prefix + change.path }));
    return await commit(git, fromRoot, message);
  } catch (error) {
    if (hasCode(error, 'source_failed')) return left(error.message.replace(/^Git/, 'git').replace(/\.$/, ''));
    throw error;
  }
}

async function commit(git: Git, patch: Patch, message: string): Promise<CommitResult> {
  const head = await resolveName(git, 'HEAD^{commit}');
  if (!head) return left('the repository has no commit yet');
  for (const [name, operation] of Object.entries(OPERATIONS)) {
    if (await resolveName(git, name)) return left(`a ${operation} is under way`);
  }
  const [before, after]: [IndexEntry[], IndexEntry[]] = [[], []];
  for (const change of patch) {
    before.push(await entryOf(git, change.path, change.before, head));
    after.push(await entryOf(git, change.path, change.after, head));
  }
  const own = await holdingOwnWork(git, head, before);
  if (own.length > 0) return left(`your own uncommitted work is in ${listSome(own, 10)}`);

  const tree = await withDir(
    async ({ path }) => {
      const apart = git.with({ GIT_INDEX_FILE: join(path, 'index') });
      await apart.run(['read-tree', head]);
      return writeTree(apart, deletionsFirst(after));
    },
    { unsafeCleanup: true },
  );
  const author = git.with(await missingIdentity(git));
  const made = lineOf(await author.run(['commit-tree', tree, '-p', head], `${message.trim()}\n`));
  // Without their new entries, the index would show these files as staged to be changed back.
  await stage(git, after);
  await author
    .run(['update-ref', '-m', `commit: ${message.split('\n')[0]}`, 'HEAD', made, head])
    .catch(async (error) => {
      await stage(git, before);
      throw error;
    });
  return { kind: 'committed', commit: made };
}

/** The file as `git add` would store it, with its line endings converted. */
async function entryOf(git: Git, path: string, file: FileState | null, head: string): Promise<IndexEntry> {
  if (!file) return { path, mode: ABSENT, id: '0'.repeat(head.length) };
  const hash = async (how: string) => lineOf(await git.run(['hash-object', '-w', '--stdin', how], file.bytes));
  const { mode, bytes } = file;
  // Git converts nothing in a link, nor in a file that was committed with CRLF.
  const committed = bytes.includes('\r\n') ? await git.attempt(['cat-file', 'blob', `${head}:${path}`]) : null;
  const isKeptAsItIs = mode === '120000' || committed?.stdout.includes('\r\n');
  return { path, mode, id: await hash(isKeptAsItIs ? '--no-filters' : `--path=${path}`) };
}

/** The paths at which the commit or the index has anything but what the patch started from. */
async function holdingOwnWork(git: Git, head: string, before: readonly IndexEntry[]): Promise<string[]> {
  const list = async (args: string[], form: RegExp) =>
    new Map(
      recordsOf(await git.run(args)).map((record) => {
        const [, mode, id, path] = form.exec(record) ?? [];
        return [path, `${mode} ${id}`];
      }),
    );
  const committed = await list(['ls-tree', '-r', '-z', head], /^(\d+) \w+ (\w+)\t(.*)$/s);
  const staged = await list(['ls-files', '-z', '--stage'], /^(\d+) (\w+) \d\t(.*)$/s);
  return before
    .filter(({ path, mode, id }) => {
      const expected = mode === ABSENT ? undefined : `${mode} ${id}`;
      return committed.get(path) !== expected || staged.get(path) !== expected;
    })
    .map(({ path }) => path);
}

const deletionsFirst = (entries: readonly IndexEntry[]) =>
  entries.toSorted((a, b) => Number(b.mode === ABSENT) - Number(a.mode === ABSENT));

async function stage(git: Git, entries: readonly IndexEntry[]): Promise<void> {
  const records = deletionsFirst(entries).map(({ path, mode, id }) => `${mode} ${id}\t${path}\0`);
  await git.run(['update-index', '-z', '--index-info'], records.join(''));
}

/** Git would guess a name from the machine, or refuse. */
async function missingIdentity(git: Git): Promise<Record<string, string>> {
  const variables: Record<string, string> = {};
  for (const role of ['AUTHOR', 'COMMITTER']) {
    const { ok } = await git.attempt(['-c', 'user.useConfigOnly=true', 'var', `GIT_${role}_IDENT`]);
    if (!ok) for (const [part, value] of Object.entries(OWN_IDENTITY)) variables[`GIT_${role}_${part}`] = value;
  }
  return variables;
}
