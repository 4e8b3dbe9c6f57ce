import { isDownload } from './downloads.js';
import { answerGraphql } from './graphql.js';
import { notFound, type Reply, type Request } from './http.js';
import { answerRest } from './routes/index.js';
import { answerGit, isGitRequest } from './smart-http.js';
import type { World } from './state.js';

export interface Service {
  readonly kind: 'rest' | 'graphql' | 'git' | 'web';
  readonly handle: (world: World, request: Request) => Reply;
  /** With the path that it would have on github.com. */
  readonly request: Request;
}

/** Which part of GitHub a request is for. */
export function findService(world: World, request: Request): Service {
  const { pathname } = request.url;
  const prefix = world.apiUrl.slice(world.url.length);
  if (isGitRequest(request)) return { kind: 'git', handle: answerGit, request };
  if (isDownload(request)) return { kind: 'web', handle: () => world.downloads.answer(request), request };
  if (pathname === (world.isEnterprise ? '/api/graphql' : '/graphql')) {
    return { kind: 'graphql', handle: answerGraphql, request: withPath(request, '/graphql') };
  }
  if (!pathname.startsWith(`${prefix}/`)) return { kind: 'web', handle: () => notFound().reply, request };
  return { kind: 'rest', handle: answerBelowPrefix, request: withPath(request, pathname.slice(prefix.length)) };
}

function withPath(request: Request, pathname: string): Request {
  return { ...request, url: Object.assign(new URL(request.url), { pathname }) };
}

/** Routes link to their next page by the path that they were given, which lacks the prefix. */
function answerBelowPrefix(world: World, request: Request): Reply {
  const reply = answerRest(world, request);
  const link = reply.headers?.link?.replaceAll(`<${world.url}`, `<${world.apiUrl}`);
  return link ? { ...reply, headers: { ...reply.headers, link } } : reply;
}
