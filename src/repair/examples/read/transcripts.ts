import type { Outcome } from '../example.js';

/** What was typed at one prompt, and what came of it. */
interface Exchange {
  input: string;
  output: string;
}

const PROMPTS = [
  { first: /^>>> ?/, further: /^\.\.\.(?: |$)/ },
  { first: /^In \[\d*\]: ?/, further: /^ *\.{3,}: ?/ },
  { first: /^> /, further: /^(?:\.{3,}|\|) / },
];
const ERROR_LINE = /^(?:E +|Uncaught )?((?:\w+\.)*(?:[A-Z]\w*)?(?:Error|Exception))(?: \[\w+\])?(?::|$)/gm;

/** Nothing where the text is no session of Python, IPython or Node. */
export function exchangesIn(text: string): Exchange[] | undefined {
  const lines = text.split('\n');
  // A traceback of pytest marks a line with `>` too, but a session of Node starts with one.
  const prompt = PROMPTS.find(({ first }, index) =>
    lines.slice(0, index === 2 ? 3 : undefined).some((line) => first.test(line)),
  );
  if (!prompt) return undefined;
  const exchanges: Exchange[] = [];
  for (const line of lines) {
    const last = exchanges.at(-1);
    if (prompt.first.test(line)) exchanges.push({ input: line.replace(prompt.first, ''), output: '' });
    else if (last?.output === '' && prompt.further.test(line)) last.input += `\n${line.replace(prompt.further, '')}`;
    else if (last) last.output += `${line.replace(/^Out ?\[\d*\]: ?/, '').trimEnd()}\n`;
  }
  return exchanges.map(({ input, output }) => ({ input, output: output.trim() }));
}

/** The error with which a traceback ends. */
export function errorIn(output: string): Outcome | undefined {
  const error = [...output.matchAll(ERROR_LINE)].at(-1)?.[1];
  if (/^KeyboardInterrupt\b/m.test(output)) return { kind: 'hangs' };
  return error || /^Traceback \(most/m.test(output) ? { kind: 'raises', error: error ?? null } : undefined;
}

export function dedent(text: string): string {
  const margin = Math.min(...(text.match(/^[ \t]*(?=\S)/gm) ?? ['']).map(({ length }) => length));
  return text.replace(new RegExp(`^[ \\t]{0,${margin}}`, 'gm'), '');
}
