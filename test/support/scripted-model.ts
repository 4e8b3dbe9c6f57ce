import type { Answer, SeenRequest } from './model-server.js';

/** One reply of the model; a function can look at the request, or act on the world meanwhile. */
export type Turn = Answer | ((request: SeenRequest) => Answer | Promise<Answer>);

export const call = (name: string, args: unknown = {}) => ({ name, arguments: args });
export const calls = (...list: ReturnType<typeof call>[]): Answer => ({ calls: list });

/** Plays the turns in order. Outside the script, triage gets `triage`, and the other conversations offer nothing. */
export function playing(turns: readonly Turn[], triage: object = { kind: 'testable' }) {
  const remaining = [...turns];
  return (request: SeenRequest): Answer | Promise<Answer> => {
    if (request.tools.includes('classify')) return calls(call('classify', triage));
    if (request.tools.includes('submit_edge_cases')) return calls(call('submit_edge_cases', { files: [] }));
    if (request.tools.includes('try_setup')) return calls(call('give_up'));
    const turn = remaining.shift();
    if (!turn) throw new Error(`The script has no more turns. The last message was: ${request.messages.at(-1)?.text}`);
    return typeof turn === 'function' ? turn(request) : turn;
  };
}
