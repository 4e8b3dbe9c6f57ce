import { Writable } from 'node:stream';
import { autocomplete, isCancel, password, text } from '@clack/prompts';
import { Cancellation } from '../core/errors.js';
import { usageError } from './input.js';
import { Questions } from './questions.js';
import type { Terminal } from './terminal.js';

const MAX_ROWS = 8;

interface Choice {
  value: string;
  hint: string;
}

interface Field {
  message: string;
  isSecret?: boolean;
  /** What is wrong with an answer, which may be empty. It must not quote it. */
  objection(answer: string): string | undefined;
}

/** Asks a person with menus, or takes one piped line for each answer. Throws on Ctrl+C. */
export interface Interview {
  /** `undefined` if a piped answer is empty or missing. */
  choose(message: string, choices: readonly Choice[], initial: string): Promise<string | undefined>;
  fill(field: Field): Promise<string>;
  close(): void;
}

export const interviewOn = (terminal: Terminal) => (terminal.stdin.isTTY ? withMenus(terminal) : fromLines(terminal));

function withMenus({ stdin, stderr, signal }: Terminal): Interview {
  const output = new Writable({
    write(chunk, _encoding, done) {
      stderr.write(String(chunk));
      done();
    },
  });
  const streams = { input: stdin, output: Object.assign(output, { columns: stderr.columns || 80 }), signal };
  // While a prompt is open, Ctrl+C is a key and not a signal.
  const answered = (answer: string | symbol | undefined) => {
    if (isCancel(answer)) throw new Cancellation();
    return typeof answer === 'string' ? answer.trim() : '';
  };
  return {
    async choose(message, choices, initialValue) {
      const answer = await autocomplete({
        ...streams,
        message,
        options: [...choices],
        initialValue,
        maxItems: MAX_ROWS,
        filter: (typed, { value }) => value.startsWith(typed.trim().toLowerCase()),
        validate: (value) => (value ? undefined : 'Choose one of the list.'),
      });
      return answered(answer);
    },
    async fill({ message, isSecret, objection }) {
      const validate = (answer = '') => objection(answer.trim());
      return answered(await (isSecret ? password : text)({ ...streams, message, validate }));
    },
    close() {},
  };
}

function fromLines(terminal: Terminal): Interview {
  const questions = new Questions(terminal);
  const ask = async (message: string) => (await questions.ask(`${message} `))?.trim() ?? '';
  return {
    async choose(message, choices) {
      const answer = (await ask(message)).toLowerCase();
      const values = choices.map(({ value }) => value);
      if (answer === '' || values.includes(answer)) return answer || undefined;
      // It is not quoted: with the lines out of order, it may be the key.
      throw usageError(`The answer to "${message}" is not one of the choices.`, `Give one of: ${values.join(', ')}.`);
    },
    async fill({ message, objection }) {
      const answer = await ask(message);
      const problem = objection(answer);
      if (problem) throw usageError(problem, 'Nothing was saved. `patchpilot configure --help` shows how to answer.');
      return answer;
    },
    close: () => questions.close(),
  };
}
