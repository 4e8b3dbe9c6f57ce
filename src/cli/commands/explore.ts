import type { CommandDefinition } from './definition.js';
import { FOLDER_OPTION, JSON_OPTION, MODEL_OPTIONS } from './options.js';

export const EXPLORE: CommandDefinition = {
  name: 'explore',
  summary: 'summarise a project, or answer questions about its code',
  details:
    'It changes nothing, and runs none of the code. With no key, a question gets the places that match its words best.',
  options: [
    FOLDER_OPTION,
    { flags: '-q, --question <text>', description: 'answer this, with files and lines that are checked to exist' },
    { flags: '-i, --interactive', description: 'answer one question after another' },
    ...MODEL_OPTIONS,
    JSON_OPTION,
  ],
  examples: [
    { command: 'patchpilot explore', description: 'See the languages, layout, entry points and tests' },
    { command: 'patchpilot explore -q "where are retries handled?"', description: 'Ask one question' },
    { command: 'patchpilot explore -i --repo ../widgets', description: 'Converse about another folder' },
  ],
  emptyResult: () => ({ summary: null, answers: [], usage: { calls: 0, inputTokens: 0, outputTokens: 0 } }),
  action: async ({ flags, terminal }) => (await import('../explore.js')).exploreCommand(flags, terminal),
};
