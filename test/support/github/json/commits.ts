import type { Commit, Identity } from '../bare-repository.js';
import { type Repo, toTimestamp } from '../state.js';
import { nodeId, userJsonByEmail } from './accounts.js';
import { apiUrl, htmlUrl } from './repositories.js';

export function objectJson(repo: Repo, type: 'blob' | 'tree' | 'commit', sha: string) {
  return { sha, url: `${apiUrl(repo)}/git/${type}s/${sha}` };
}

export function refJson(repo: Repo, ref: string, sha: string) {
  const url = `${apiUrl(repo)}/git/${ref.split('/').map(encodeURIComponent).join('/')}`;
  return { ref, node_id: nodeId('REF', ref), url, object: { type: 'commit', ...objectJson(repo, 'commit', sha) } };
}

function identityJson(identity: Identity): Identity {
  return { ...identity, date: toTimestamp(Date.parse(identity.date)) };
}

function verificationJson(repo: Repo, commit: Commit) {
  const reason = repo.signatures.get(commit.sha) ?? 'unsigned';
  const isSigned = reason !== 'unsigned';
  return {
    verified: reason === 'valid',
    reason,
    signature: isSigned ? '-----BEGIN PGP SIGNATURE-----\n\nstand-in\n-----END PGP SIGNATURE-----\n' : null,
    payload: isSigned ? `tree ${commit.tree}\n` : null,
    verified_at: reason === 'valid' ? identityJson(commit.committer).date : null,
  };
}

/** A commit as the git data API shows it: names and addresses, but no accounts. */
export function gitCommitJson(repo: Repo, commit: Commit) {
  const link = (sha: string) => ({ ...objectJson(repo, 'commit', sha), html_url: `${htmlUrl(repo)}/commit/${sha}` });
  return {
    ...link(commit.sha),
    node_id: nodeId('C', commit.sha),
    author: identityJson(commit.author),
    committer: identityJson(commit.committer),
    message: commit.message,
    tree: objectJson(repo, 'tree', commit.tree),
    parents: commit.parents.map(link),
    verification: verificationJson(repo, commit),
  };
}

export function commitJson(repo: Repo, commit: Commit) {
  const { sha, node_id, html_url, parents, ...details } = gitCommitJson(repo, commit);
  const url = `${apiUrl(repo)}/commits/${sha}`;
  return {
    sha,
    node_id,
    url,
    html_url,
    comments_url: `${url}/comments`,
    commit: { ...details, comment_count: 0 },
    author: userJsonByEmail(repo.world, commit.author.email),
    committer: userJsonByEmail(repo.world, commit.committer.email),
    parents,
  };
}
