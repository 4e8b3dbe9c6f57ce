import { visibleText } from '../../core/visible-text.js';
import type { RepositoryAccess } from './client.js';

/** A pull request, whoever has opened it. */
export interface PullRequest {
  number: number;
  url: string;
  title: string;
  /** Without what its readers cannot see. */
  body: string;
  author: string;
  state: 'open' | 'closed' | 'merged';
  /** Of the repository that it is made to, which holds its head too. */
  cloneUrl: string;
  baseBranch: string;
  branch: string;
  head: string;
  /** Where its branch is; `null` if that was a fork, and is deleted. */
  home: RepositoryAccess['at'] | null;
}

export async function readPullRequest({ at, call }: RepositoryAccess, number: number): Promise<PullRequest> {
  const { data } = await call('read the pull request', ({ rest }) => rest.pulls.get({ ...at, pull_number: number }));
  const { base, head } = data;
  return {
    number,
    url: data.html_url,
    title: data.title,
    body: visibleText(data.body ?? ''),
    author: data.user?.login ?? 'ghost',
    state: data.merged ? 'merged' : data.state,
    cloneUrl: base.repo.clone_url,
    baseBranch: base.ref,
    branch: head.ref,
    head: head.sha,
    home: head.repo ? { owner: head.repo.owner.login, repo: head.repo.name } : null,
  };
}
