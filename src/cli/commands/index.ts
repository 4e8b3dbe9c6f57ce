import { BENCH } from './bench.js';
import type { CommandDefinition, Example } from './definition.js';
import { EXPLORE } from './explore.js';
import { MAP } from './map.js';
import { MIGRATE } from './migrate.js';
import { PR } from './pr.js';
import { RUN_COMMANDS } from './run.js';
import { SERVICE_COMMANDS } from './service.js';
import { CHECK, CONFIGURE } from './setup.js';
import { VERIFY } from './verify.js';

/** Every command, as the help and the reference list them. */
export const COMMAND_GROUPS: readonly { title: string; commands: readonly CommandDefinition[] }[] = [
  { title: 'Fix', commands: [...RUN_COMMANDS, MIGRATE] },
  { title: 'Review and understand', commands: [VERIFY, PR, EXPLORE, MAP] },
  { title: 'Set up and measure', commands: [CONFIGURE, CHECK, BENCH] },
  { title: 'Run the service', commands: SERVICE_COMMANDS },
];

export const FIRST_EXAMPLES: readonly Example[] = [
  { command: 'patchpilot configure', description: 'Choose a model, once' },
  { command: 'patchpilot run "the last page is missing"', description: 'Fix a bug in this folder' },
  { command: 'patchpilot verify --base main --head HEAD', description: 'Prove your own branch; no key is needed' },
];
