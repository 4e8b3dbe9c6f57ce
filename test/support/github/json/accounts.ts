import type { Identity } from '../bare-repository.js';
import type { World } from '../state.js';

const WEB_FLOW_EMAIL = 'noreply@github.com';

export function nodeId(kind: string, id: number | string): string {
  return `${kind}_${Buffer.from(String(id)).toString('base64url')}`;
}

/** Turns `['hooks', 'keys{/key_id}']` into `hooks_url` and `keys_url` below `base`. */
export function urlsBelow(base: string, paths: readonly string[]): Record<string, string> {
  return Object.fromEntries(paths.map((path) => [`${/^\w+/.exec(path)}_url`, `${base}/${path}`]));
}

export function userJson(world: World, login: string) {
  const id = world.idOf('user', login);
  const url = `${world.apiUrl}/users/${encodeURIComponent(login)}`;
  return {
    login,
    id,
    node_id: nodeId('U', id),
    type: login.endsWith('[bot]') ? 'Bot' : 'User',
    site_admin: false,
    gravatar_id: '',
    url,
    html_url: `${world.url}/${encodeURIComponent(login)}`,
    avatar_url: `${world.url}/avatars/${id}`,
    organizations_url: `${url}/orgs`,
    ...urlsBelow(url, ['followers', 'following{/other_user}', 'gists{/gist_id}', 'starred{/owner}{/repo}']),
    ...urlsBelow(url, ['subscriptions', 'repos', 'events{/privacy}', 'received_events']),
  };
}

export function appJson(world: World, slug = world.app.slug) {
  const isOurs = slug === world.app.slug;
  const id = isOurs ? world.app.id : world.idOf('app', slug);
  const url = `${world.url}/apps/${slug}`;
  return {
    id,
    slug,
    node_id: nodeId('A', id),
    name: isOurs ? 'PatchPilot' : slug,
    description: null,
    owner: userJson(world, 'operator'),
    external_url: url,
    html_url: url,
    created_at: '2026-01-01T00:00:00Z',
    updated_at: '2026-01-01T00:00:00Z',
    permissions: world.grant,
    events: ['issue_comment', 'issues'],
  };
}

export function identityOf(world: World, login: string): Identity {
  const email = `${world.idOf('user', login)}+${login}@users.noreply.github.com`;
  return { name: login, email, date: world.timestamp() };
}

/** The committer of every commit that GitHub signs. */
export function webFlowIdentity(world: World): Identity {
  return { name: 'GitHub', email: WEB_FLOW_EMAIL, date: world.timestamp() };
}

/** GitHub ties a commit to an account by its address alone, which anyone can write into a commit. */
export function userJsonByEmail(world: World, email: string) {
  const login = email === WEB_FLOW_EMAIL ? 'web-flow' : /^\d+\+(.+)@users\.noreply\.github\.com$/.exec(email)?.[1];
  return login ? userJson(world, login) : null;
}
