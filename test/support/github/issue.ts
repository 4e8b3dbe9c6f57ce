import { addComment, announce, editComment, recordEvent, setState } from './changes.js';
import { labelJson, threadUrl } from './json/threads.js';
import { type Comment, isSameName, type Reactable, type Repo, type Thread } from './state.js';
import type { Delivery } from './webhooks.js';

export interface Actor {
  /** `maintainer`, unless said otherwise. A login that ends in `[bot]` is a bot. */
  readonly by?: string;
}

export interface IssueComment {
  readonly id: number;
  readonly author: string | null;
  readonly body: string;
  /** How many times it was edited. */
  readonly edits: number;
  readonly earlierBodies: readonly string[];
  reactions(): string[];
}

export const reactionsOn = ({ reactions }: Reactable) => reactions.map(({ content }) => content);

export function commentView(comment: Comment): IssueComment {
  const { id, author, body, earlierBodies } = comment;
  const reactions = () => reactionsOn(comment);
  return { id, author, body, edits: earlierBodies.length, earlierBodies: [...earlierBodies], reactions };
}

/** What people can do to an issue or a pull request, and see on it. Nobody's role is checked. */
export class Issue {
  readonly number: number;
  readonly url: string;
  readonly #repo: Repo;
  readonly #thread: Thread;

  constructor(
    repo: Repo,
    thread: Thread,
    /** The webhooks that opening it sent: `opened`, then each `labeled`. */
    readonly deliveries: readonly Delivery[] = [],
  ) {
    this.#repo = repo;
    this.#thread = thread;
    this.number = thread.number;
    this.url = threadUrl(repo, thread);
  }

  comments(): IssueComment[] {
    return this.#thread.comments.map(commentView);
  }

  /** The kinds of reaction on the issue itself, such as `eyes`. */
  reactions(): string[] {
    return reactionsOn(this.#thread);
  }

  async addLabel(name: string, { by = 'maintainer' }: Actor = {}): Promise<Delivery> {
    if (this.#thread.labels.some((label) => isSameName(label, name))) {
      throw new Error(`#${this.number} already has the label ${name}, so GitHub would send nothing. Remove it first.`);
    }
    this.#thread.labels.push(name);
    return this.#record('labeled', by, { label: labelJson(this.#repo, name) }).redeliver();
  }

  async removeLabel(name: string, { by = 'maintainer' }: Actor = {}): Promise<Delivery> {
    const label = this.#thread.labels.find((candidate) => isSameName(candidate, name));
    if (!label) throw new Error(`#${this.number} has no label ${name} to remove.`);
    this.#thread.labels = this.#thread.labels.filter((other) => other !== label);
    return this.#record('unlabeled', by, { label: labelJson(this.#repo, label) }).redeliver();
  }

  /** `by: null` is a deleted account. `silently` holds the webhook back; `redeliver()` then sends it late. */
  async comment(
    body: string,
    { by = 'maintainer', silently = false }: { by?: string | null; silently?: boolean } = {},
  ): Promise<Delivery> {
    const { event } = addComment(this.#repo, this.#thread, by, body);
    return silently ? event : event.redeliver();
  }

  editComment(id: number, body: string): void {
    const comment = this.#comment(id);
    announce(editComment(this.#repo, this.#thread, comment, comment.author ?? 'ghost', body));
  }

  deleteComment(id: number): void {
    this.#thread.comments.splice(this.#thread.comments.indexOf(this.#comment(id)), 1);
  }

  /** Its author rewrites it. */
  edit(text: { title?: string; body?: string | null }): void {
    const thread = this.#thread;
    const { title = thread.title, body = thread.body } = text;
    const changes = {
      ...(title !== thread.title && { title: { from: thread.title } }),
      ...(body !== thread.body && { body: { from: thread.body ?? '' } }),
    };
    Object.assign(thread, { title, body });
    announce(this.#record('edited', thread.author, { changes }));
  }

  close({ by = 'maintainer' }: Actor = {}): Promise<Delivery> {
    return setState(this.#repo, this.#thread, 'closed', by).redeliver();
  }

  reopen({ by = 'maintainer' }: Actor = {}): Promise<Delivery> {
    return setState(this.#repo, this.#thread, 'open', by).redeliver();
  }

  /** From now on the API answers 410 for it. */
  delete({ by = 'maintainer' }: Actor = {}): void {
    Object.assign(this.#thread, { isDeleted: true, comments: [] });
    announce(this.#record('deleted', by));
  }

  #comment(id: number): Comment {
    const comment = this.#thread.comments.find((candidate) => candidate.id === id);
    if (!comment) throw new Error(`#${this.number} has no comment ${id}.`);
    return comment;
  }

  #record(action: string, sender: string, details?: object): Delivery {
    return recordEvent(this.#repo, this.#thread, `issues.${action}`, sender, details);
  }
}
