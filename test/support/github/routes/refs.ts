import { z } from 'zod';
import { setRef } from '../changes.js';
import { created, notFound, ok, parseBody, Refusal, type Reply } from '../http.js';
import { refJson } from '../json/commits.js';
import { actorOf, type Repo } from '../state.js';
import { gitRoute, type RepoCall, type Route } from './route.js';

function getRef({ repo, params }: RepoCall): Reply {
  const ref = `refs/${params.ref}`;
  const sha = repo.git.refs().get(ref);
  if (!sha) throw notFound();
  return ok(refJson(repo, ref, sha));
}

/** Matches by text, not by segment: `heads/issue-1` also finds `heads/issue-10`. */
function listMatchingRefs({ repo, params }: RepoCall): Reply {
  const matches = [...repo.git.refs()].filter(([ref]) => ref.startsWith(`refs/${params.ref}`));
  return ok(matches.map(([ref, sha]) => refJson(repo, ref, sha)));
}

function createRef({ repo, request, token }: RepoCall): Reply {
  const { ref, sha } = parseBody(request, z.object({ ref: z.string(), sha: z.string() }));
  if (!/^refs\/.+\/./.test(ref))
    throw new Refusal(422, "Reference name must start with 'refs/' and have at least two slashes.");
  if (repo.git.ask(['check-ref-format', ref]) === undefined) throw new Refusal(422, `${ref} is not a valid ref name.`);
  requireWritable(repo, ref, sha);
  const existing = [...repo.git.refs().keys()];
  if (existing.includes(ref)) throw new Refusal(422, 'Reference already exists');
  if (existing.some((other) => other.startsWith(`${ref}/`) || ref.startsWith(`${other}/`))) {
    throw new Refusal(422, 'Reference update failed');
  }
  setRef(repo, ref, sha, actorOf(repo.world, token));
  return created(refJson(repo, ref, sha));
}

function updateRef({ repo, request, params, token }: RepoCall): Reply {
  const { sha, force } = parseBody(request, z.object({ sha: z.string(), force: z.boolean().default(false) }));
  const ref = `refs/${params.ref}`;
  const current = repo.git.refs().get(ref);
  if (!current) throw new Refusal(422, 'Reference does not exist');
  requireWritable(repo, ref, sha);
  if (!force && !repo.git.isAncestor(current, sha)) throw new Refusal(422, 'Update is not a fast forward');
  setRef(repo, ref, sha, actorOf(repo.world, token));
  return ok(refJson(repo, ref, sha));
}

function requireWritable(repo: Repo, ref: string, sha: string): void {
  if (ref.startsWith('refs/pull/')) throw new Refusal(422, 'refs/pull/* is read-only.');
  if (repo.git.typeOf(sha) !== 'commit') throw new Refusal(422, 'Object does not exist');
}

export const REF_ROUTES: readonly Route[] = [
  gitRoute('GET', '/ref/{ref}', getRef),
  gitRoute('GET', '/matching-refs/{ref}', listMatchingRefs),
  gitRoute('POST', '/refs', createRef),
  gitRoute('PATCH', '/refs/{ref}', updateRef),
];
