import { type SpawnSyncReturns, spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { join, resolve } from 'node:path';

export interface Identity {
  readonly name: string;
  readonly email: string;
  readonly date: string;
}

export interface Commit {
  readonly sha: string;
  readonly tree: string;
  readonly parents: readonly string[];
  readonly author: Identity;
  readonly committer: Identity;
  readonly message: string;
}

export interface TreeEntry {
  readonly path: string;
  readonly mode: string;
  readonly type: string;
  readonly sha: string;
}

/** A null `sha` removes the path. */
export type TreeChange = { readonly path: string; readonly mode: string; readonly sha: string | null };

interface RunOptions {
  readonly input?: string | Buffer;
  readonly env?: Record<string, string>;
}

const COMMIT_FORMAT = ['%H', '%T', '%P', '%an', '%ae', '%aI', '%cn', '%ce', '%cI', '%B'].join('%n');

/** Objects never change, so what one of these has answered holds until a ref does. */
const QUESTIONS = new Set(['cat-file', 'diff', 'for-each-ref', 'log', 'ls-tree', 'merge-base', 'rev-parse']);

/** Git runs synchronously, so each request is atomic without any lock. */
export class BareRepository {
  private readonly answers = new Map<string, SpawnSyncReturns<Buffer>>();

  constructor(
    private readonly folder: string,
    defaultBranch: string,
  ) {
    mkdirSync(join(folder, 'info'), { recursive: true });
    this.text(['init', '--bare', '--template=', `--initial-branch=${defaultBranch}`]);
    // Bytes go in and come out as they are, whatever the repository's own .gitattributes says.
    writeFileSync(join(folder, 'info', 'attributes'), '* -text -ident -filter -working-tree-encoding\n');
  }

  /** A fork has the default branch, and shares its objects with the original both ways, as a network on GitHub does. */
  fork(name: string, branch: string): BareRepository {
    const fork = new BareRepository(`${this.folder}-${name}`, branch);
    rmSync(join(fork.folder, 'objects'), { recursive: true });
    symlinkSync(join(this.folder, 'objects'), join(fork.folder, 'objects'));
    fork.text(['update-ref', `refs/heads/${branch}`, this.text(['rev-parse', `refs/heads/${branch}`])]);
    return fork;
  }

  /** Most requests ask what an earlier one did, and starting git from a large process is slow. */
  spawn(args: readonly string[], options?: RunOptions) {
    if (options || !QUESTIONS.has(args[0] ?? '')) return this.start(args, options);
    const key = JSON.stringify([args, filesIn(this.folder, /^(HEAD|packed-refs|refs)$/)]);
    const answer = this.answers.get(key) ?? this.start(args);
    if (answer.status === 0) this.answers.set(key, answer);
    return answer;
  }

  private start(args: readonly string[], { input, env }: RunOptions = {}) {
    // Nothing of the developer's own git set-up may change what the stand-in stores.
    const isolated = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };
    return spawnSync('git', args, {
      cwd: this.folder,
      env: { ...isolated, GIT_DIR: this.folder, ...env },
      input,
      maxBuffer: Number.POSITIVE_INFINITY,
    });
  }

  bytes(args: readonly string[], options?: RunOptions): Buffer {
    const { status, stdout, stderr, error } = this.spawn(args, options);
    if (status !== 0) throw new Error(`git ${args.join(' ')} failed: ${stderr}`, { cause: error });
    return stdout;
  }

  text(args: readonly string[], options?: RunOptions): string {
    return this.bytes(args, options).toString().trimEnd();
  }

  /** For questions that git answers by failing. */
  ask(args: readonly string[]): string | undefined {
    const { status, stdout } = this.spawn(args);
    return status === 0 ? stdout.toString().trimEnd() : undefined;
  }

  /** From full name to sha, in git's order. */
  refs(): Map<string, string> {
    const lines = this.text(['for-each-ref', '--format=%(objectname)%(refname)']).split('\n').filter(Boolean);
    return new Map(lines.map((line) => [line.slice(40), line.slice(0, 40)]));
  }

  branch(name: string): string | undefined {
    return this.refs().get(`refs/heads/${name}`);
  }

  resolve(revision: string): string | undefined {
    return this.ask(['rev-parse', '--verify', '--quiet', '--end-of-options', revision]);
  }

  /** Takes only a full sha, as the git data API does. */
  typeOf(sha: string): string | undefined {
    return /^[0-9a-f]{40}$/.test(sha) ? this.ask(['cat-file', '-t', sha]) : undefined;
  }

  isAncestor(ancestor: string, descendant: string): boolean {
    return this.ask(['merge-base', '--is-ancestor', ancestor, descendant]) !== undefined;
  }

  writeBlob(content: string | Buffer): string {
    return this.text(['hash-object', '-w', '--stdin'], { input: content });
  }

  listTree(tree: string, ...flags: string[]): TreeEntry[] {
    const records = this.text(['ls-tree', '-z', ...flags, tree]).split('\0');
    return records.filter(Boolean).map((record) => {
      const [mode = '', type = '', sha = ''] = record.split(/[ \t]/, 3);
      return { path: record.slice(record.indexOf('\t') + 1), mode, type, sha };
    });
  }

  writeTree(base: string | undefined, changes: readonly TreeChange[]): string {
    const input = changes.map(({ path, mode, sha }) => `${sha ? `${mode} ${sha}` : `0 ${'0'.repeat(40)}`}\t${path}\0`);
    this.loadIndex(base);
    this.text(['update-index', '-z', '--index-info'], { input: input.join('') });
    return this.text(['write-tree']);
  }

  /** Takes what `git add` would: ignored files stay out. */
  writeFolder(folder: string): string {
    this.loadIndex(undefined);
    this.text([`--work-tree=${resolve(folder)}`, 'add', '--all']);
    return this.text(['write-tree']);
  }

  /** Fails if both sides have changed one file. */
  mergeTrees(ours: string, theirs: string): string {
    this.loadIndex(undefined);
    this.text(['read-tree', '-i', '-m', '--aggressive', this.text(['merge-base', ours, theirs]), ours, theirs]);
    return this.text(['write-tree']);
  }

  checkOut(revision: string, folder: string): void {
    mkdirSync(folder, { recursive: true });
    this.loadIndex(revision);
    this.text([`--work-tree=${resolve(folder)}`, 'checkout-index', '--all', '--force']);
  }

  writeCommit({ tree, parents, author, committer, message }: Omit<Commit, 'sha'>): string {
    const env = { ...identityEnv('AUTHOR', author), ...identityEnv('COMMITTER', committer) };
    return this.text(['commit-tree', tree, ...parents.flatMap((sha) => ['-p', sha])], { input: message, env });
  }

  /** Oldest first. */
  log(...range: string[]): Commit[] {
    const records = this.text(['log', '-z', '--reverse', `--format=${COMMIT_FORMAT}`, ...range, '--']).split('\0');
    return records.filter(Boolean).map(parseCommit);
  }

  readCommit(sha: string): Commit {
    return parseCommit(this.text(['log', '-1', `--format=${COMMIT_FORMAT}`, sha, '--']));
  }

  /** Lines added and removed in each file, since `head` left `base`. Binary files count as none. */
  changedFiles(base: string, head: string): { additions: number; deletions: number }[] {
    const lines = this.text(['diff', '--numstat', `${base}...${head}`]).split('\n');
    return lines.filter(Boolean).map((line) => {
      const [additions, deletions] = line.split('\t').map(Number);
      return { additions: additions || 0, deletions: deletions || 0 };
    });
  }

  private loadIndex(tree: string | undefined): void {
    rmSync(join(this.folder, 'index'), { force: true });
    if (tree) this.text(['read-tree', tree]);
  }
}

/** The path and text of each file, at any depth under the entries with such names. */
function filesIn(folder: string, names = /./): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => names.test(name))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      return entry.isDirectory() ? filesIn(path) : [path, readFileSync(path, 'utf8')];
    });
}

function identityEnv(role: string, { name, email, date }: Identity): Record<string, string> {
  return { [`GIT_${role}_NAME`]: name, [`GIT_${role}_EMAIL`]: email, [`GIT_${role}_DATE`]: date };
}

function parseCommit(record: string): Commit {
  const lines = record.split('\n');
  const [sha = '', tree = '', parents = ''] = lines;
  const identity = ([name = '', email = '', date = '']: string[]) => ({ name, email, date });
  return {
    sha,
    tree,
    parents: parents.split(' ').filter(Boolean),
    author: identity(lines.slice(3)),
    committer: identity(lines.slice(6)),
    message: lines.slice(9).join('\n').trimEnd(),
  };
}
