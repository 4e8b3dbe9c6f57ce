import { posix } from 'node:path';

/** One command of a script, or a pipeline of them. */
export interface Step {
  /** What joins it to the step before. */
  joint: '&&' | ';';
  text: string;
}

const TOKEN = /"(?:\\.|[^"\\])*"|'[^']*'|`[^`]*`|\\.|&&|\|\||./gs;
const COMPOUND = /^(if|for|while|until|case|\{)\s/;
/** Words that only start the command after them. */
const PREFIX = /^(\w+=.*|cross-env(-shell)?|env|npx|pnpx|pnpm|yarn|exec|-[-\w]*)$/s;

/** Cuts at these operators, outside quotes and brackets. Each piece comes with the operator before it. */
function cut(script: string, operators: readonly string[]): [operator: string, text: string][] {
  let piece: [string, string] = ['', ''];
  const pieces = [piece];
  let depth = 0;
  for (const [token] of script.matchAll(TOKEN)) {
    depth += Number(token === '(') - Number(token === ')');
    if (depth === 0 && operators.includes(token)) {
      piece = [token, ''];
      pieces.push(piece);
    } else piece[1] += token;
  }
  return pieces.map(([operator, text]): [string, string] => [operator, text.trim()]).filter(([, text]) => text);
}

/** A script with conditions or loops stays in one piece. */
export function stepsOf(script: string): Step[] {
  const steps = cut(script, ['&&', ';', '\n']).map(
    ([operator, text]): Step => ({ joint: operator === '&&' || operator === '' ? '&&' : ';', text }),
  );
  return steps.some(({ text }) => COMPOUND.test(text)) ? [{ joint: '&&', text: `(${script})` }] : steps;
}

export function joinSteps(steps: readonly Step[]): string {
  return steps
    .map(({ joint, text }, index) => (index === 0 ? text : `${joint === ';' ? ';' : ' &&'} ${text}`))
    .join('');
}

export const pipelineOf = (step: string) => cut(step, ['|']).map(([, text]) => text);

/** As written, quotes included. */
export const wordsIn = (command: string) => cut(command, [' ', '\t']).map(([, word]) => word);

export const unquoted = (word: string) => word.replace(/^(["'])(.*)\1$/s, '$2');

/** `cross-env A=1 npx ./node_modules/.bin/eslint@9 .` gives `eslint .`. */
export function invocationOf(command: string): string {
  const words = wordsIn(command).map(unquoted);
  const start = words.findIndex(
    (word, index) => !PREFIX.test(word) && !(word === 'node' && words[index + 1]?.includes('node_modules/')),
  );
  const [program = '', ...args] = words.slice(Math.max(start, 0));
  return [posix.basename(program).replace(/@.*|\.[cm]?js$/, ''), ...args].join(' ');
}
