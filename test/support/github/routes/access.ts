import { z } from 'zod';
import { allows, issueToken, requireAppJwt, requireToken } from '../auth.js';
import { created, notFound, ok, parseBody, Refusal, type Reply } from '../http.js';
import { appJson, userJson } from '../json/accounts.js';
import { repositoryJson } from '../json/repositories.js';
import { isSameName, mayPush, type Repo, type Role, roleIn, toTimestamp } from '../state.js';
import { type Call, type RepoCall, type Route, repoRoute } from './route.js';

const TokenRequest = z.object({
  repositories: z.array(z.string()).default([]),
  repository_ids: z.array(z.int()).default([]),
  permissions: z.record(z.string(), z.enum(['read', 'write'])).optional(),
});

const PERMISSION_OF: Record<Role, string> = {
  admin: 'admin',
  maintain: 'write',
  write: 'write',
  triage: 'read',
  read: 'read',
  none: 'none',
};

function getApp({ world, request }: Call): Reply {
  requireAppJwt(world, request);
  return ok(appJson(world));
}

function createToken({ world, request, params }: Call): Reply {
  requireAppJwt(world, request);
  const installationId = Number(params.installation_id);
  const installed = world.repos.filter((repo) => repo.installationId === installationId);
  if (installed.length === 0) throw notFound();

  const asked = parseBody(request, TokenRequest);
  const permissions = asked.permissions ? ({ ...asked.permissions, metadata: 'read' } as const) : world.grant;
  if (Object.entries(asked.permissions ?? {}).some(([name, level]) => !allows(world.grant, name, level))) {
    throw new Refusal(422, 'The permissions requested are not granted to this installation.');
  }
  const selected = selectRepos(installed, asked);
  const repositoryIds = selected?.map((repo) => repo.id);
  const { secret, token } = issueToken(world, { installationId, permissions, repositoryIds });
  return created({
    token: secret,
    expires_at: toTimestamp(token.expiresAtMs),
    permissions,
    repository_selection: selected ? 'selected' : 'all',
    repositories: selected?.map(repositoryJson),
  });
}

function selectRepos(installed: Repo[], asked: z.infer<typeof TokenRequest>): Repo[] | undefined {
  const wanted = [
    ...asked.repository_ids.map((id) => installed.find((repo) => repo.id === id)),
    ...asked.repositories.map((name) => installed.find((repo) => isSameName(repo.name, name))),
  ];
  if (wanted.includes(undefined)) {
    throw new Refusal(
      422,
      'There is at least one repository that does not exist or is not accessible to the parent installation.',
    );
  }
  return wanted.length > 0 ? installed.filter((repo) => wanted.includes(repo)) : undefined;
}

function revokeToken({ world, request }: Call): Reply {
  requireToken(world, request).isRevoked = true;
  return { status: 204 };
}

function getRepository({ repo, token: { user } }: RepoCall): Reply {
  const permissions = user && { admin: roleIn(repo, user) === 'admin', push: mayPush(repo, user), pull: true };
  return ok({ ...repositoryJson(repo), permissions });
}

function getPermission({ world, repo, params: { username = '' } }: RepoCall): Reply {
  const member = repo.roles.get(username.toLowerCase());
  if (!member) throw new Refusal(404, `${username} is not a user`);
  const role_name = member.roleName;
  return ok({ permission: PERMISSION_OF[member.role], role_name, user: { ...userJson(world, username), role_name } });
}

export const ACCESS_ROUTES: readonly Route[] = [
  { method: 'GET', path: '/app', handle: getApp },
  { method: 'POST', path: '/app/installations/{installation_id}/access_tokens', handle: createToken },
  { method: 'DELETE', path: '/installation/token', handle: revokeToken },
  repoRoute('GET', '', ['metadata', 'read'], getRepository),
  repoRoute('GET', '/collaborators/{username}/permission', ['metadata', 'read'], getPermission),
];
