import { gunzipSync } from 'node:zlib';
import { allows, credentialOf, liveToken, visibleRepo } from './auth.js';
import type { Reply, Request } from './http.js';
import type { Repo, World } from './state.js';

const GIT_PATH = /^\/(?<owner>[^/]+)\/(?<repo>[^/]+?)(\.git)?\/(info\/refs|(?<service>git-(upload|receive)-pack))$/;
const UPLOAD_PACK = 'git-upload-pack';

export function isGitRequest({ url }: Request): boolean {
  return GIT_PATH.test(url.pathname);
}

/** Serves clones and fetches. PatchPilot commits through the API, so a push is always a mistake. */
export function answerGit(world: World, request: Request): Reply {
  const params = GIT_PATH.exec(request.url.pathname)?.groups ?? {};
  const credential = credentialOf(request);
  const token = credential?.user === 'x-access-token' ? liveToken(world, credential.secret) : undefined;
  if (!token) {
    return { status: 401, headers: { 'www-authenticate': 'Basic realm="GitHub"' }, body: 'Invalid username or token.' };
  }
  const repo = visibleRepo(world, token, params);
  if (!repo) return { status: 404, body: 'Repository not found.' };
  const service = params.service ?? request.url.searchParams.get('service');
  if (service !== UPLOAD_PACK || !allows(token.permissions, 'contents', 'read')) {
    return { status: 403, body: 'Write access to repository not granted.' };
  }
  return params.service ? sendPack(repo, request) : advertiseRefs(repo, request);
}

function advertiseRefs(repo: Repo, request: Request): Reply {
  const preamble = Buffer.from(`001e# service=${UPLOAD_PACK}\n0000`);
  const body = Buffer.concat([preamble, uploadPack(repo, request, '--advertise-refs')]);
  return { status: 200, headers: { 'content-type': `application/x-${UPLOAD_PACK}-advertisement` }, body };
}

function sendPack(repo: Repo, request: Request): Reply {
  const body = uploadPack(repo, request);
  return { status: 200, headers: { 'content-type': `application/x-${UPLOAD_PACK}-result` }, body };
}

/** When it refuses, as for an unknown sha, upload-pack says why in its output, so its exit status is left aside. */
function uploadPack(repo: Repo, { headers, body }: Request, ...flags: string[]): Buffer {
  const settings = ['-c', 'uploadpack.allowAnySHA1InWant=true', '-c', 'uploadpack.allowFilter=true'];
  return repo.git.spawn([...settings, 'upload-pack', '--stateless-rpc', ...flags, '.'], {
    input: headers['content-encoding'] === 'gzip' ? gunzipSync(body) : body,
    env: { GIT_PROTOCOL: String(headers['git-protocol'] ?? '') },
  }).stdout;
}
