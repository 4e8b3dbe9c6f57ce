import { z } from 'zod';
import { allows } from '../auth.js';
import type { BareRepository, TreeChange, TreeEntry } from '../bare-repository.js';
import { created, notAccessible, parseBody, Refusal, type Reply } from '../http.js';
import { objectJson } from '../json/commits.js';
import { gitRoute, type RepoCall, type Route } from './route.js';

const MAX_BLOB_BYTES = 40 * 1024 * 1024;
const WORKFLOWS = '.github/workflows';
const TYPE_OF_MODE = { '100644': 'blob', '100755': 'blob', '120000': 'blob', '040000': 'tree', '160000': 'commit' };

const NewBlob = z.object({ content: z.string(), encoding: z.enum(['utf-8', 'base64']).default('utf-8') });
const NewEntry = z.object({
  path: z.string(),
  mode: z.enum(['100644', '100755', '120000', '040000', '160000']),
  type: z.enum(['blob', 'tree', 'commit']).optional(),
  sha: z.string().nullish(),
  content: z.string().optional(),
});
const NewTree = z.object({ tree: z.array(NewEntry), base_tree: z.string().optional() });

function createBlob({ repo, request }: RepoCall): Reply {
  const { content, encoding } = parseBody(request, NewBlob);
  const bytes = Buffer.from(content, encoding);
  if (bytes.length > MAX_BLOB_BYTES) throw new Refusal(422, 'Sorry, your input was too large to process.');
  return created(objectJson(repo, 'blob', repo.git.writeBlob(bytes)));
}

function createTree({ repo, request, token }: RepoCall): Reply {
  const { git } = repo;
  const { tree: entries, base_tree: base } = parseBody(request, NewTree);
  if (entries.length === 0) throw new Refusal(422, 'Invalid tree info');
  if (base !== undefined && !['tree', 'commit'].includes(git.typeOf(base) ?? '')) {
    throw new Refusal(422, 'base_tree is not a valid tree oid');
  }
  const existing = base ? git.listTree(base, '-r') : [];
  const changes = entries.flatMap((entry) => changesFor(git, entry, existing));
  if (changes.some(({ path }) => isWithin(WORKFLOWS, path)) && !allows(token.permissions, 'workflows', 'write')) {
    throw notAccessible();
  }
  // Removals go first, so that a file can become a folder whatever the order of the entries.
  const sha = git.writeTree(
    base,
    changes.toSorted((a, b) => Number(a.sha !== null) - Number(b.sha !== null)),
  );
  return created({ ...objectJson(repo, 'tree', sha), tree: git.listTree(sha), truncated: false });
}

/** An entry replaces whatever is at its path, a whole folder included. */
function changesFor(git: BareRepository, entry: z.infer<typeof NewEntry>, existing: TreeEntry[]): TreeChange[] {
  const { path, mode, sha, content } = entry;
  const type = TYPE_OF_MODE[mode];
  if (path.split('/').some((part) => /^(\.{0,2}|\.git)$/i.test(part)) || path.includes('\0')) {
    throw new Refusal(422, 'tree.path contains a malformed path component');
  }
  if ((sha === undefined) === (content === undefined)) {
    throw new Refusal(
      422,
      'Must supply either tree.sha or tree.content. Request will be rejected if both are present.',
    );
  }
  if ((entry.type ?? type) !== type || (content !== undefined && type !== 'blob')) {
    throw new Refusal(422, 'Must supply a valid tree.mode');
  }

  const removals = existing.filter((old) => isWithin(path, old.path)).map((old) => ({ ...old, sha: null }));
  if (content !== undefined) return [...removals, { path, mode, sha: git.writeBlob(content) }];
  if (typeof sha !== 'string') {
    if (removals.length === 0) throw new Refusal(422, 'GitRPC::BadObjectState');
    return removals;
  }
  // A submodule's commit lives in another repository, so only its form can be checked.
  const isValid = type === 'commit' ? /^[0-9a-f]{40}$/.test(sha) : git.typeOf(sha) === type;
  if (!isValid) throw new Refusal(422, `tree.sha ${sha} is not a valid ${type}`);
  if (type !== 'tree') return [...removals, { path, mode, sha }];
  return [...removals, ...git.listTree(sha, '-r').map((file) => ({ ...file, path: `${path}/${file.path}` }))];
}

function isWithin(folder: string, path: string): boolean {
  return `${path}/`.startsWith(`${folder}/`);
}

export const TREE_ROUTES: readonly Route[] = [
  gitRoute('POST', '/blobs', createBlob),
  gitRoute('POST', '/trees', createTree),
];
