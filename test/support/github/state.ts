import type { BareRepository } from './bare-repository.js';
import type { Webhooks } from './webhooks.js';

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
  readonly installationId: number;
  readonly permissions: Permissions;
  /** Absent: every repository of the installation. */
  readonly repositoryIds: readonly number[] | undefined;
  readonly expiresAtMs: number;
  isRevoked: boolean;
}

export interface Comment {
  readonly id: number;
  /** Null once the account is deleted. */
  readonly author: string | null;
  body: string;
  readonly earlierBodies: string[];
  readonly createdAt: string;
  updatedAt: string;
}

/** An issue, or the issue side of a pull request: the two share their numbers, labels and comments. */
export interface Thread {
  readonly id: number;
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
  readonly pull?: Branches;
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

export type Pull = Thread & { readonly pull: Branches };

export interface CheckRun {
  readonly id: number;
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
  /** By login in lower case. */
  readonly roles: Map<string, { role: Role; roleName: string }>;
  readonly threads: Thread[];
  readonly checkRuns: CheckRun[];
  /** Why a commit is, or is not, verified. Those not listed are unsigned. */
  readonly signatures: Map<string, 'valid' | 'unknown_key'>;
}

/** Everything that one stand-in knows. */
export class World {
  /** Known once the server listens. */
  url = '';
  skippedMs = 0;
  readonly repos: Repo[] = [];
  readonly tokens = new Map<string, Token>();
  readonly #ids = new Map<string, number>();
  #lastId = 1000;

  constructor(
    readonly app: App,
    readonly grant: Permissions,
    readonly webhooks: Webhooks,
    readonly wallClock: () => number,
  ) {}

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

  idOf(kind: 'user' | 'label' | 'installation' | 'check-suite' | 'pull' | 'fork', name: string): number {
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

export function pullsOf(repo: Repo): Pull[] {
  return repo.threads.filter((thread): thread is Pull => thread.pull !== undefined);
}

export function stateOf(thread: Thread): 'open' | 'closed' {
  return thread.closedAt ? 'closed' : 'open';
}
