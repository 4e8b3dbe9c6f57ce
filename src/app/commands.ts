import MarkdownIt from 'markdown-it';

const COMMAND = /^ {0,3}\/patchpilot[ \t]+(retry|verify)(?![\w-])[:,.!]?/i;

export interface SlashCommand {
  name: 'retry' | 'verify';
  /** All that follows the command. */
  words: string | null;
}

/** Finds a command at the start of a line that is neither quoted nor code. */
export function findCommand(comment: string): SlashCommand | null {
  const lines = comment.split(/\r\n?|\n/);
  if (!lines.some((line) => COMMAND.test(line))) return null;
  const paragraphs = new MarkdownIt({ html: true })
    .parse(comment, {})
    .filter(({ type, level }) => type === 'paragraph_open' && level === 0);
  const isProse = (index: number) => paragraphs.some(({ map }) => map && index >= map[0] && index < map[1]);
  const at = lines.findIndex((line, index) => COMMAND.test(line) && isProse(index));
  const name = COMMAND.exec(lines[at] ?? '')?.[1]?.toLowerCase();
  if (name !== 'retry' && name !== 'verify') return null;
  return { name, words: lines.slice(at).join('\n').replace(COMMAND, '').trim() || null };
}
