import { MIN_LETTERS } from './citations.js';

/** A page such as a site's search repeats its query, and those words are the link's author's, not the vendor's. */
export function withoutEchoes(text: string, { searchParams }: URL): string {
  return [...searchParams.values()].reduce((rest, value) => {
    const words = value.match(/[\p{L}\p{N}]+/gu) ?? [];
    if (words.join('').length < MIN_LETTERS) return rest;
    return rest.replace(new RegExp(words.join(String.raw`[^\p{L}\p{N}]+`), 'giu'), '');
  }, text);
}
