import type { CommandDefinition } from './definition.js';
import { FOLDER_OPTION, JSON_OPTION } from './options.js';

export const MAP: CommandDefinition = {
  name: 'map',
  summary: "show a folder's symbols and imports, or the files that an issue points at",
  options: [
    FOLDER_OPTION,
    {
      flags: '--issue <file>',
      description: 'rank the files for this issue: a Markdown file, - for standard input, or plain words',
    },
    JSON_OPTION,
  ],
  examples: [
    { command: 'patchpilot map', description: 'List each source file with its symbols and imports' },
    { command: 'patchpilot map --issue issue.md', description: 'Rank the files that a fix is likely to change' },
  ],
  emptyResult: () => ({ files: [], omitted: [], ranking: [] }),
  action: async ({ flags, terminal }) => (await import('../map.js')).mapCommand(flags, terminal),
};
