import { join } from 'node:path';
import { issueToken } from './auth.js';
import { BareRepository, type TreeChange } from './bare-repository.js';
import { openPull, openThread, recordEvent, setRef } from './changes.js';
import { type Actor, Issue } from './issue.js';
import { identityOf } from './json/accounts.js';
import { cloneUrl } from './json/repositories.js';
import { labelJson, threadUrl } from './json/threads.js';
import { type CheckRun, type Pull, pullsOf, type Repo, type Role, stateOf, type World } from './state.js';

/** For mode 120000, `content` is the link's target; for 160000, the submodule's commit. */
type File = string | Buffer | { readonly mode: string; readonly content: string | Buffer };

/** By path; null deletes. */
export type Files = Readonly<Record<string, File | null>>;

export interface RepositoryOptions {
  readonly owner?: string;
  readonly name?: string;
  readonly defaultBranch?: string;
  /** With neither `files` nor `from`, the repository has no commits. */
  readonly files?: Files;
  /** A folder to commit, without what its .gitignore leaves out. `files` go on top. */
  readonly from?: string;
  readonly draftsAllowed?: boolean;
}

interface NewIssue {
  readonly title: string;
  readonly body?: string | null;
  /** `reporter`, unless said otherwise. As with an issue template, the labels count as this person's act. */
  readonly by?: string;
  readonly labels?: readonly string[];
}

interface NewPullRequest extends Actor {
  readonly title: string;
  readonly body?: string | null;
  readonly files: Files;
  readonly head?: string;
  /** The head is then in this repository only as `refs/pull/N/head`. */
  readonly fromFork?: boolean;
}

export interface PullRequest {
  readonly number: number;
  readonly title: string;
  readonly body: string;
  /** A branch name, as is `base`. */
  readonly head: string;
  readonly base: string;
  readonly draft: boolean;
  readonly state: 'open' | 'closed';
  readonly url: string;
}

/** A private repository with the App installed, as the people in a story use it. */
export class Repository {
  readonly id: number;
  /** Shared by all repositories of one owner. */
  readonly installationId: number;
  readonly owner: string;
  readonly name: string;
  readonly defaultBranch: string;
  readonly cloneUrl: string;
  readonly #repo: Repo;

  constructor(world: World, folder: string, options: RepositoryOptions) {
    const repo = addRepo(world, folder, options);
    this.#repo = repo;
    this.id = repo.id;
    this.installationId = repo.installationId;
    this.owner = repo.owner;
    this.name = repo.name;
    this.defaultBranch = repo.defaultBranch;
    this.cloneUrl = cloneUrl(repo);
    this.setRole('maintainer', 'write');
    this.setRole('reporter', 'read');
  }

  /** A custom role has its own `roleName`, and builds on `role`. People with no role at all are unknown: 404. */
  setRole(login: string, role: Role, roleName: string = role): void {
    this.#repo.roles.set(login.toLowerCase(), { role, roleName });
  }

  /** An installation token with the whole grant, for tests that have no App to ask for one. */
  issueToken(): string {
    const { world, installationId } = this.#repo;
    return issueToken(world, { installationId, permissions: world.grant, repositoryIds: undefined }).secret;
  }

  async openIssue({ title, body = null, by = 'reporter', labels = [] }: NewIssue): Promise<Issue> {
    const repo = this.#repo;
    const thread = openThread(repo, { title, body, author: by });
    thread.labels.push(...labels);
    const events = [
      recordEvent(repo, thread, 'issues.opened', by),
      ...labels.map((name) => recordEvent(repo, thread, 'issues.labeled', by, { label: labelJson(repo, name) })),
    ];
    return new Issue(repo, thread, await Promise.all(events.map((event) => event.redeliver())));
  }

  async openPullRequest(options: NewPullRequest): Promise<Issue & PullRequest> {
    const repo = this.#repo;
    const { title, body = null, files, by = 'maintainer', head = `fix-${repo.threads.length + 1}`, fromFork } = options;
    const base = repo.defaultBranch;
    const baseSha = commitAt(repo, base);
    const headSha = writeCommit(repo, { parent: baseSha, files, by, message: title });
    if (!fromFork) setRef(repo, `refs/heads/${head}`, headSha);
    const branches = { head, headOwner: fromFork ? by : repo.owner, headSha, base, baseSha, draft: false };
    return this.pullRequest(openPull(repo, { title, body, author: by }, branches).number);
  }

  /** Open and closed, oldest first. */
  pullRequests(): PullRequest[] {
    return pullsOf(this.#repo).map((thread) => describePull(this.#repo, thread));
  }

  /** Its fields are as they stand now; ask again after a change. */
  pullRequest(number: number): Issue & PullRequest {
    const thread = pullsOf(this.#repo).find((candidate) => candidate.number === number);
    if (!thread) throw new Error(`${this.owner}/${this.name} has no pull request #${number}.`);
    return Object.assign(new Issue(this.#repo, thread), describePull(this.#repo, thread));
  }

  /** A person's commit; returns its sha. A new branch starts at `from`, or else at the default branch. */
  async commit(
    branch: string,
    files: Files,
    options: Actor & { message?: string; from?: string } = {},
  ): Promise<string> {
    const repo = this.#repo;
    const { by = 'maintainer', message = `Update ${branch}`, from } = options;
    const parent = repo.git.branch(branch) ?? (from ? commitAt(repo, from) : repo.git.branch(repo.defaultBranch));
    const sha = writeCommit(repo, { parent, files, by, message });
    setRef(repo, `refs/heads/${branch}`, sha);
    return sha;
  }

  /** Runs git on the bare repository, and returns its output untrimmed. */
  async git(...args: string[]): Promise<string> {
    return this.#repo.git.bytes(args).toString();
  }

  /** Writes the files of `ref` to `folder`, with no `.git`. */
  async checkOut(ref: string, folder: string): Promise<void> {
    this.#repo.git.checkOut(ref, folder);
  }

  checkRuns(): CheckRun[] {
    return this.#repo.checkRuns.map((run) => ({ ...run, annotations: [...run.annotations] }));
  }
}

function addRepo(world: World, folder: string, options: RepositoryOptions): Repo {
  const unusedName = world.repos.length === 0 ? 'widgets' : `widgets-${world.repos.length + 1}`;
  const { owner = 'acme', name = unusedName, defaultBranch = 'main', draftsAllowed = true, files = {}, from } = options;
  if (world.findRepo(owner, name)) throw new Error(`${owner}/${name} already exists.`);
  const id = world.nextId();
  const repo: Repo = {
    world,
    id,
    installationId: world.idOf('installation', owner),
    owner,
    name,
    defaultBranch,
    draftsAllowed,
    createdAt: world.timestamp(),
    git: new BareRepository(join(folder, `${id}.git`), defaultBranch),
    roles: new Map(),
    threads: [],
    checkRuns: [],
    signatures: new Map(),
  };
  if (from || Object.keys(files).length > 0) {
    const base = from && repo.git.writeFolder(from);
    setRef(
      repo,
      `refs/heads/${defaultBranch}`,
      writeCommit(repo, { base, files, by: 'maintainer', message: 'Initial commit' }),
    );
  }
  world.repos.push(repo);
  return repo;
}

function commitAt(repo: Repo, revision: string): string {
  const sha = repo.git.resolve(`${revision}^{commit}`);
  if (!sha) throw new Error(`${repo.owner}/${repo.name} has no commit at ${revision}.`);
  return sha;
}

function writeCommit(
  repo: Repo,
  commit: { parent?: string; base?: string; files: Files; by: string; message: string },
): string {
  const { parent, base = parent, files, by, message } = commit;
  const tree = repo.git.writeTree(
    base,
    Object.entries(files).map(([path, file]) => toChange(repo.git, path, file)),
  );
  const author = identityOf(repo.world, by);
  return repo.git.writeCommit({
    tree,
    parents: parent ? [parent] : [],
    author,
    committer: author,
    message: `${message}\n`,
  });
}

function toChange(git: BareRepository, path: string, file: File | null): TreeChange {
  if (file === null) return { path, mode: '100644', sha: null };
  const { mode, content } = typeof file === 'object' && 'mode' in file ? file : { mode: '100644', content: file };
  return { path, mode, sha: mode === '160000' ? String(content) : git.writeBlob(content) };
}

function describePull(repo: Repo, thread: Pull): PullRequest {
  const { number, title, body, pull } = thread;
  const { head, base, draft } = pull;
  return { number, title, body: body ?? '', head, base, draft, state: stateOf(thread), url: threadUrl(repo, thread) };
}
