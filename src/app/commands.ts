import MarkdownIt from 'markdown-it';

const RETRY = /^ {0,3}\/patchpilot[ \t]+retry(?![\w-])[:,.!]?/i;

/** Finds `/patchpilot retry` at the start of a line that is neither quoted nor code. All that follows is the hint. */
export function findRetryCommand(comment: string): { hint: string | null } | null {
  const lines = comment.split(/\r\n?|\n/);
  if (!lines.some((line) => RETRY.test(line))) return null;
  const paragraphs = new MarkdownIt({ html: true })
    .parse(comment, {})
    .filter(({ type, level }) => type === 'paragraph_open' && level === 0);
  const isProse = (index: number) => paragraphs.some(({ map }) => map && index >= map[0] && index < map[1]);
  const at = lines.findIndex((line, index) => RETRY.test(line) && isProse(index));
  if (at === -1) return null;
  return { hint: lines.slice(at).join('\n').replace(RETRY, '').trim() || null };
}
