import { PatchPilotError } from '../../core/errors.js';
import type { Environment } from './environment.js';
import { choiceSetting } from './settings.js';

export interface WebSettings {
  /** The names by which browsers may reach the workspace, besides `localhost` and numeric addresses. */
  hosts: readonly string[];
  /** The last entry of `X-Forwarded-For` is the client's address. */
  isBehindProxy: boolean;
}

/** The name in `name`, `name:port` or a URL, in lower case; `null` if there is none. */
export function hostNameOf(text: string): string | null {
  const url = text.includes('://') ? text : `http://${text}`;
  if (!URL.canParse(url) || text.includes('@')) return null;
  return new URL(url).hostname.replace(/\.$/, '') || null;
}

export function readWebSettings(env: Environment): WebSettings {
  const entries = env.PATCHPILOT_WEB_HOSTS?.split(/[\s,]+/).filter(Boolean) ?? [];
  const listed = entries.map((entry) => {
    const name = hostNameOf(entry);
    if (name && !name.includes('*')) return name;
    throw new PatchPilotError(
      'config_invalid',
      `"${entry}" in PATCHPILOT_WEB_HOSTS is not a host name.`,
      'List whole names, such as patchpilot.example.com, with commas between them.',
    );
  });
  return {
    hosts: [...listed, ...[hostNameOf(env.HOST ?? '') ?? []].flat()],
    isBehindProxy: choiceSetting(env, 'PATCHPILOT_BEHIND_PROXY', ['true', 'false']) === 'true',
  };
}
