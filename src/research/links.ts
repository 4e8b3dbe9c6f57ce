const LINK = /https?:\/\/(?:[^\s<>"'`()[\]|]|\([^\s()]{0,200}\)){1,2000}/gi;

/** The web addresses in Markdown or plain text, each once, without the punctuation of the sentence around them. */
export function linksIn(text: string): string[] {
  return [...new Set(text.match(LINK)?.map((link) => link.replace(/[.,;:!?*_]+$/, '')))];
}
