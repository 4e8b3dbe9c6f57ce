import { join } from 'node:path';
import { issueToken } from './auth.js';
import { BareRepository } from './bare-repository.js';
import { openPull, openThread, recordEvent, setRef } from './changes.js';
import {
  type FinishedCheck,
  type FinishedWorkflow,
  finishCheck,
  finishWorkflow,
  type NewStatus,
  setStatus,
} from './ci.js';
import { type Actor, Issue } from './issue.js';
import { cloneUrl } from './json/repositories.js';
import { labelJson } from './json/threads.js';
import { commitAt, type Files, writeCommit } from './people-commits.js';
import { PullRequest } from './pull-request.js';
import { type CheckRun, pullsOf, type Repo, type Role, type World } from './state.js';
import type { Delivery } from './webhooks.js';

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

  async openPullRequest(options: NewPullRequest): Promise<PullRequest> {
    const repo = this.#repo;
    const { title, body = null, files, by = 'maintainer', head = `fix-${repo.threads.length + 1}`, fromFork } = options;
    const base = repo.defaultBranch;
    const baseSha = commitAt(repo, base);
    const headSha = writeCommit(repo, { parent: baseSha, files, by, message: title });
    if (!fromFork) setRef(repo, `refs/heads/${head}`, headSha, by);
    const branches = { head, headOwner: fromFork ? by : repo.owner, headSha, base, baseSha, draft: false };
    return this.pullRequest(openPull(repo, { title, body, author: by }, branches).number);
  }

  /** Open and closed, oldest first. */
  pullRequests(): PullRequest[] {
    return pullsOf(this.#repo).map((thread) => new PullRequest(this.#repo, thread));
  }

  /** Its fields are as they stand now; ask again after a change. */
  pullRequest(number: number): PullRequest {
    const thread = pullsOf(this.#repo).find((candidate) => candidate.number === number);
    if (!thread) throw new Error(`${this.owner}/${this.name} has no pull request #${number}.`);
    return new PullRequest(this.#repo, thread);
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
    setRef(repo, `refs/heads/${branch}`, sha, by);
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

  /** The App's own. */
  checkRuns(): CheckRun[] {
    const { checkRuns, world } = this.#repo;
    return checkRuns
      .filter(({ app }) => app === world.app.slug)
      .map((run) => ({ ...run, annotations: [...run.annotations] }));
  }

  /** A run of GitHub Actions with one job. Returns `check_run.completed` and `workflow_run.completed`, in that order. */
  finishWorkflow(workflow: FinishedWorkflow): Promise<[Delivery, Delivery]> {
    return finishWorkflow(this.#repo, workflow);
  }

  /** A check run of another app. */
  finishCheck(check: FinishedCheck): Promise<Delivery> {
    return finishCheck(this.#repo, check);
  }

  setStatus(status: NewStatus): Promise<Delivery> {
    return setStatus(this.#repo, status);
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
    workflowRuns: [],
    statuses: [],
    signatures: new Map(),
  };
  if (from || Object.keys(files).length > 0) {
    const base = from && repo.git.writeFolder(from);
    setRef(
      repo,
      `refs/heads/${defaultBranch}`,
      writeCommit(repo, { base, files, by: 'maintainer', message: 'Initial commit' }),
      'maintainer',
    );
  }
  world.repos.push(repo);
  return repo;
}
