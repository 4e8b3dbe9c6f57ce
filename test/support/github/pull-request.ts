import { pushToPull, setRef, setState } from './changes.js';
import { type Actor, commentView, Issue, type IssueComment, reactionsOn } from './issue.js';
import { userJsonByEmail } from './json/accounts.js';
import { currentLine } from './json/reviews.js';
import { commitAt, type Files, writeCommit, writeMerge } from './people-commits.js';
import { addReply, addReview, type LineComment } from './reviews.js';
import { type Pull, type Repo, type Review, type ReviewThread, stateOf } from './state.js';
import type { Delivery } from './webhooks.js';

interface NewReview extends Actor {
  readonly state: Review['state'];
  readonly body?: string;
  readonly comments?: readonly LineComment[];
  /** Holds the webhook back; `redeliver()` then sends it late. */
  readonly silently?: boolean;
}

interface ReviewView extends Pick<Review, 'id' | 'author' | 'state' | 'body'> {
  reactions(): string[];
}

/** Its fields are as they stood when it was asked for. */
interface ThreadView extends Pick<ReviewThread, 'path' | 'line' | 'isResolved'> {
  readonly isOutdated: boolean;
  readonly comments: IssueComment[];
  /** Returns the webhook of the empty review that GitHub wraps a reply in. */
  reply(body: string, actor?: Actor): Promise<Delivery>;
  resolve(): void;
}

/** A pull request, whoever opened it. Its fields are as they stood when it was asked for; its methods see the present. */
export class PullRequest extends Issue {
  readonly title: string;
  readonly body: string;
  /** A branch name, as is `base`. */
  readonly head: string;
  readonly base: string;
  readonly draft: boolean;
  readonly state: 'open' | 'closed';
  readonly #repo: Repo;
  readonly #thread: Pull;

  constructor(repo: Repo, thread: Pull) {
    super(repo, thread);
    this.#repo = repo;
    this.#thread = thread;
    this.title = thread.title;
    this.body = thread.body ?? '';
    this.head = thread.pull.head;
    this.base = thread.pull.base;
    this.draft = thread.pull.draft;
    this.state = stateOf(thread);
  }

  /** Returns the review and its webhook in one. */
  async review({ state, body = '', by = 'maintainer', comments, silently }: NewReview): Promise<ReviewView & Delivery> {
    const { review, event } = addReview(this.#repo, this.#thread, { author: by, state, body }, comments);
    return { ...reviewView(review), ...(silently ? event : await event.redeliver()) };
  }

  reviews(): ReviewView[] {
    return this.#thread.pull.reviews.map(reviewView);
  }

  threads(): ThreadView[] {
    const [repo, pull] = [this.#repo, this.#thread];
    return pull.pull.reviewThreads.map((thread) => ({
      path: thread.path,
      line: thread.line,
      isResolved: thread.isResolved,
      isOutdated: currentLine(repo, pull, thread) === null,
      comments: thread.comments.map(commentView),
      reply: (body, { by = 'maintainer' } = {}) => addReply(repo, pull, thread, by, body).event.redeliver(),
      resolve() {
        thread.isResolved = true;
      },
    }));
  }

  /** Oldest first, with the logins of their authors. */
  commits(): { sha: string; message: string; author: string | undefined; parents: readonly string[] }[] {
    const { git, world } = this.#repo;
    const { baseSha, headSha } = this.#thread.pull;
    return git.log(`${baseSha}..${headSha}`).map(({ sha, message, author, parents }) => {
      return { sha, message, parents, author: userJsonByEmail(world, author.email)?.login };
    });
  }

  /** A person adds a commit; returns its sha. */
  async push(
    files: Files,
    { by = 'maintainer', message = 'Adjust the fix' }: Actor & { message?: string } = {},
  ): Promise<string> {
    const repo = this.#repo;
    const { head, headOwner, headSha } = this.#thread.pull;
    const sha = writeCommit(repo, { parent: headSha, files, by, message });
    if (headOwner === repo.owner) setRef(repo, `refs/heads/${head}`, sha, by);
    else pushToPull(repo, this.#thread, sha, by);
    return sha;
  }

  /** Makes a merge commit. The issues that the body names stay open. */
  merge({ by = 'maintainer' }: Actor = {}): Promise<Delivery> {
    const repo = this.#repo;
    const { pull, closedAt } = this.#thread;
    if (closedAt) throw new Error(`#${this.number} is closed, so it cannot be merged.`);
    const message = `Merge pull request #${this.number} from ${pull.headOwner}/${pull.head}\n`;
    const sha = writeMerge(repo, { ours: commitAt(repo, pull.base), theirs: pull.headSha, by, message });
    setRef(repo, `refs/heads/${pull.base}`, sha, by);
    pull.merge = { by, sha };
    return setState(repo, this.#thread, 'closed', by).redeliver();
  }
}

function reviewView(review: Review): ReviewView {
  const { id, author, state, body } = review;
  return { id, author, state, body, reactions: () => reactionsOn(review) };
}
