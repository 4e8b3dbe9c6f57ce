import MarkdownIt from 'markdown-it';
import { cutMiddle } from '../core/text.js';
import { blocks, fence, prose } from './markdown.js';

const MAX_LENGTH = 4000;

/** Anyone's words with their paragraphs, lists and code blocks. As in `prose`, nothing else comes to life. */
export function passage(text: string): string {
  const parts: string[] = [];
  let bullet = '';
  for (const { type, content, info, markup } of new MarkdownIt().parse(cutMiddle(text, MAX_LENGTH), {})) {
    if (type === 'list_item_open') bullet = info ? `${info}${markup} ` : '- ';
    if (type === 'fence' || type === 'code_block')
      parts.push(fence(content, /^[\w+#-]*/.exec(info)?.[0] ?? '', MAX_LENGTH));
    if (type !== 'inline') continue;
    parts.push(bullet + prose(content, MAX_LENGTH));
    bullet = '';
  }
  return blocks(...parts);
}
