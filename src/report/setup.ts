import { stringify } from 'yaml';
import type { RunState } from '../core/run-state.js';
import { suggestServices } from '../toolchains/index.js';
import { blocks, fence, folded } from './markdown.js';

type Prepared = RunState['prepared'];

/** What a maintainer should know about a set-up that worked only in part. */
export function setupWarnings(prepared: Prepared): string[] {
  if (!prepared?.baseline || prepared.problem) return [];
  const refusal = suggestServices(prepared.baseline.run);
  return [
    ...(prepared.installWarning ? [`${prepared.installWarning} The tests ran without that.`] : []),
    ...(refusal ? [`${refusal.message} ${refusal.remedy}`] : []),
  ];
}

/** The commands that a model found, as a `.github/patchpilot.yml`; `null` if it was not needed. */
export function offeredConfig(prepared: Prepared): string | null {
  if (!prepared?.setup?.isFound) return null;
  return stringify({ setup: prepared.setup.commands, test: prepared.baseline?.command }, { lineWidth: 0 });
}

export const CONFIG_OFFER =
  'The usual set-up failed, and the model found commands that work. Save them in .github/patchpilot.yml to skip that search:';

export function describeOfferedConfig(prepared: Prepared): string {
  const config = offeredConfig(prepared);
  return config ? folded('A ready configuration', blocks(CONFIG_OFFER, fence(config, 'yaml', 6000))) : '';
}
