import { stripVTControlCharacters } from 'node:util';
import type { Issue } from './task.js';
import { oneLine } from './text.js';

/** The first line is the title. It stays in the body too, unless it is a heading or all there is. */
export function issueFromText(typed: string): Issue {
  const text = stripVTControlCharacters(typed)
    .replace(/\r\n?/g, '\n')
    .replace(/^\s*\n/, '');
  const [first = '', ...rest] = text.split('\n');
  const heading = /^ {0,3}#{1,6}\s+(.*)/.exec(first)?.[1]?.replace(/ #+\s*$/, '');
  const isCode = /^(```|~~~|diff --git |---)/.test(first);
  const title = isCode ? 'Untitled issue' : oneLine(heading ?? first, 256);
  return {
    number: null,
    title,
    body: heading !== undefined || title === text.trim() ? rest.join('\n') : text,
    comments: [],
  };
}
