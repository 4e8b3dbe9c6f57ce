import { PatchPilotError } from '../../core/errors.js';
import type { RepositoryRef } from '../../core/trigger.js';
import type { Environment } from './environment.js';

/** What the operator lets the App answer to. GitHub ignores letter case in all these names. */
export interface Scope {
  serves(repository: Pick<RepositoryRef, 'owner' | 'name'>): boolean;
  isOurLabel(name: string): boolean;
}

export function readScope(env: Environment): Scope {
  const label = (env.PATCHPILOT_LABEL ?? 'patchpilot').toLowerCase();
  const served = env.PATCHPILOT_REPOSITORIES?.split(/[\s,]+/)
    .filter(Boolean)
    .map(parseEntry);
  return {
    serves: ({ owner, name }) => !served || [owner, `${owner}/${name}`].some((it) => served.includes(it.toLowerCase())),
    isOurLabel: (name) => name.toLowerCase() === label,
  };
}

function parseEntry(entry: string): string {
  const name = entry.replace(/\/\*?$/, '');
  if (/^[\w-]+(\/[\w.-]+)?$/.test(name)) return name.toLowerCase();
  throw new PatchPilotError(
    'config_invalid',
    `PATCHPILOT_REPOSITORIES holds "${entry}", which is neither an owner nor a repository.`,
    'List names like `acme, octo/widgets`. Leave it unset to serve every installation.',
  );
}
