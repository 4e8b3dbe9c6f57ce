import type { BareRepository } from './bare-repository.js';
import { Downloads } from './downloads.js';
import { Webhooks } from './webhooks.js';

export type Level = 'read' | 'write';
export type Permissions = Readonly<Record<string, Level>>;
export type Role = 'admin' | 'maintain' | 'write' | 'triage' | 'read' | 'none';

export interface App {
  readonly id: number;
  readonly slug: string;
  readonly botLogin: string;
  /** PEM, in the PKCS #1 form that GitHub hands out. */
  readonly privateKey: string;
  readonly webhookSecret: string;
}

export interface Token {
  /** A person's token is for no installation, and goes by their role in each repository. */
  readonly installationId: number | null;
  readonly user?: string;
  readonly permissions: Permissions;
  /** Absent: every repository of the installation. */
  readonly repositoryIds: readonly number[] | undefined;
  readonly expiresAtMs: number;
  isRevoked: boolean;
}

export interface Reaction {
  readonly id: number;
  readonly by: string;
  /** As REST names it: `eyes`, `+1`. */
  readonly content: string;
}

export interface Reactable {
  readonly id: number;
  readonly reactions: Reaction[];
}

export interface Comment extends Reactable {
  /** Null once the account is deleted. */
  readonly author: string | null;
  body: string;
  readonly earlierBodies: string[];
  readonly createdAt: string;
  updatedAt: string;
}

/** An issue, or the issue side of a pull request: the two share their numbers, labels and comments. */
export interface Thread extends Reactable {
  readonly number: number;
  readonly author: string;
  title: string;
  body: string | null;
  labels: string[];
  comments: Comment[];
  readonly createdAt: string;
  updatedAt: string;
  closedAt: string | null;
  isDeleted: boolean;
  readonly pull?: PullSide;
}

export interface Branches {
  readonly head: string;
  /** The repository's owner, unless the head is in a fork. */
  readonly headOwner: string;
  headSha: string;
  base: string;
  baseSha: string;
  readonly draft: boolean;
}

interface PullSide extends Branches {
  readonly reviews: Review[];
  readonly reviewThreads: ReviewThread[];
  merge: { readonly by: string; readonly sha: string } | null;
}

export type Pull = Thread & { readonly pull: PullSide };

export interface Review extends Reactable {
  readonly author: string;
  readonly state: 'changes_requested' | 'commented' | 'approved';
  readonly body: string;
  readonly commit: string;
  readonly submittedAt: string;
}

export interface ReviewComment extends Comment {
  readonly reviewId: number;
}

export interface ReviewThread {
  readonly id: number;
  readonly path: string;
  /** In `commit`, as is `text`: the file down to that line. */
  readonly line: number;
  readonly text: readonly string[];
  readonly commit: string;
  readonly comments: [ReviewComment, ...ReviewComment[]];
  isResolved: boolean;
}

export interface WorkflowRun {
  readonly id: number;
  readonly name: string;
  readonly branch: string | null;
  /** A job and its check run are one thing, with one id. */
  readonly job: CheckRun;
  readonly step: string;
  readonly log: string;
}

export interface Status {
  readonly id: number;
  readonly sha: string;
  readonly context: string;
  readonly state: 'error' | 'failure' | 'pending' | 'success';
  readonly description: string | null;
  readonly targetUrl: string | null;
  readonly createdAt: string;
}

export interface CheckRun {
  readonly id: number;
  /** The slug of the app that made it. */
  readonly app: string;
  readonly suiteId: number;
  readonly headSha: string;
  name: string;
  status: string;
  conclusion: string | null;
  externalId: string | null;
  detailsUrl: string | null;
  title: string | null;
  summary: string | null;
  text: string | null;
  readonly annotations: unknown[];
  readonly startedAt: string;
  completedAt: string | null;
}

export interface Repo {
  readonly world: World;
  readonly id: number;
  readonly installationId: number;
  readonly owner: string;
  readonly name: string;
  readonly defaultBranch: string;
  readonly draftsAllowed: boolean;
  readonly createdAt: string;
  readonly git: BareRepository;
  /** What it is a fork of. */
  readonly parent?: Repo;
  /** By login in lower case. */
  readonly roles: Map<string, { role: Role; roleName: string }>;
  readonly threads: Thread[];
  readonly checkRuns: CheckRun[];
  readonly workflowRuns: WorkflowRun[];
  readonly statuses: Status[];
  /** Why a commit is, or is not, verified. Those not listed are unsigned. */
  readonly signatures: Map<string, 'valid' | 'unknown_key'>;
}

/** Everything that one stand-in knows. */
export class World {
  /** The origin, known once the server listens. */
  url = '';
  skippedMs = 0;
  readonly repos: Repo[] = [];
  readonly tokens = new Map<string, Token>();
  readonly downloads = new Downloads(this);
  readonly webhooks: Webhooks;
  readonly #ids = new Map<string, number>();
  #lastId = 1000;

  constructor(
    readonly app: App,
    readonly grant: Permissions,
    readonly wallClock: () => number,
    readonly isEnterprise: boolean,
  ) {
    this.webhooks = new Webhooks(app.webhookSecret, () => this.nowMs());
  }

  get apiUrl(): string {
    return this.isEnterprise ? `${this.url}/api/v3` : this.url;
  }

  nowMs(): number {
    return this.wallClock() + this.skippedMs;
  }

  timestamp(): string {
    return toTimestamp(this.nowMs());
  }

  /** Ids are unique across kinds, so that one used in place of another finds nothing. */
  nextId(): number {
    return ++this.#lastId;
  }

  idOf(
    kind: 'user' | 'app' | 'workflow' | 'label' | 'installation' | 'check-suite' | 'pull' | 'fork',
    name: string,
  ): number {
    const key = `${kind}:${name.toLowerCase()}`;
    const id = this.#ids.get(key) ?? this.nextId();
    this.#ids.set(key, id);
    return id;
  }

  findRepo(owner: string, name: string): Repo | undefined {
    return this.repos.find((repo) => isSameName(repo.owner, owner) && isSameName(repo.name, name));
  }
}

/** GitHub's times have no fractions, so events within one second cannot be ordered by them. */
export function toTimestamp(ms: number): string {
  return new Date(ms).toISOString().replace(/\.\d+Z$/, 'Z');
}

export function isSameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

/** The owner's role, unlike the others, need not be given. */
export function roleIn(repo: Repo, login: string): Role {
  return isSameName(repo.owner, login) ? 'admin' : (repo.roles.get(login.toLowerCase())?.role ?? 'none');
}

export const mayPush = (repo: Repo, login: string) => ['admin', 'maintain', 'write'].includes(roleIn(repo, login));

/** In whose name a token writes. */
export const actorOf = (world: World, token: Token) => token.user ?? world.app.botLogin;

export function isPull(thread: Thread): thread is Pull {
  return thread.pull !== undefined;
}

export function pullsOf(repo: Repo): Pull[] {
  return repo.threads.filter(isPull);
}

export function stateOf(thread: Thread): 'open' | 'closed' {
  return thread.closedAt ? 'closed' : 'open';
}
