import MarkdownIt from 'markdown-it';

/** Where a command is written. The bot's own pull requests are told from everyone else's. */
export type Place = 'issue' | 'own_pull_request' | 'pull_request';

interface Command {
  /** What may follow its name. */
  takes?: string;
  places: readonly Place[];
  does: string;
}

const ANYWHERE = ['issue', 'own_pull_request', 'pull_request'] as const;

export const COMMANDS = {
  retry: {
    takes: 'hint',
    places: ['issue', 'own_pull_request'],
    does: 'Runs again, knowing every failed hypothesis. With no hint, first proves the fix on a base that has moved.',
  },
  reproduce: { takes: 'hint', places: ['issue'], does: 'Posts a failing test, and no fix.' },
  migrate: {
    takes: 'vendor version',
    places: ['issue'],
    does: "Moves the code to a vendor's or a package's new version, citing its documentation.",
  },
  revise: {
    takes: 'words',
    places: ['own_pull_request'],
    does: 'Answers the open review threads and your words, with a proved commit if they call for one.',
  },
  verify: { places: ['own_pull_request', 'pull_request'], does: 'Puts the pull request to the proof.' },
  stop: { places: ANYWHERE, does: 'Cancels what is running or waiting.' },
  help: { places: ANYWHERE, does: 'Shows this list.' },
} satisfies Record<string, Command>;
export type CommandName = keyof typeof COMMANDS;

export const isCommandName = (word: string): word is CommandName => Object.hasOwn(COMMANDS, word);
export const commandNamed = (name: CommandName): Command => COMMANDS[name];

const COMMAND = /^ {0,3}\/patchpilot(?:[:,]?[ \t]+(\S+?)(?:[:,.!?]|(?=\s|$))|[ \t]*$)/im;

export interface SlashCommand {
  name: CommandName;
  /** All that follows the command. For `help`, the word that was typed in place of a command, if any. */
  words: string | null;
}

/** Finds a command at the start of a line that is neither quoted nor code. A real one wins over a mistyped one. */
export function findCommand(comment: string): SlashCommand | null {
  if (!COMMAND.test(comment)) return null;
  const lines = comment.split(/\r\n?|\n/);
  const found = new MarkdownIt({ html: true })
    .parse(comment, {})
    .flatMap(({ type, level, map }) => (type === 'paragraph_open' && level === 0 && map ? [map] : []))
    .flatMap(([start, end]) => lines.slice(start, end).map((line, index) => ({ line, at: start + index })))
    .flatMap(({ line, at }) => {
      const match = COMMAND.exec(line);
      return match?.index === 0 ? { typed: match[1] ?? '', at } : [];
    });
  const command = found.find(({ typed }) => isCommandName(typed.toLowerCase())) ?? found[0];
  if (!command) return null;
  const name = command.typed.toLowerCase();
  if (!isCommandName(name)) return { name: 'help', words: command.typed || null };
  const words = lines.slice(command.at).join('\n').replace(COMMAND, '').trim();
  return { name, words: name === 'help' ? null : words || null };
}
