import { z } from 'zod';
import { NoticedFault } from './protocol.js';

export type FaultKind =
  | 'wrong_key'
  | 'forbidden'
  | 'no_credit'
  | 'unknown_model'
  | 'not_found'
  | 'context_too_long'
  | 'context_too_small'
  | 'over_allowance'
  | 'reply_limit'
  | 'no_tools'
  | 'rate_limit'
  | 'overloaded'
  | 'server_error'
  | 'rejected'
  | 'error_in_reply'
  | 'unreachable'
  | 'timeout'
  | 'stalled'
  | 'malformed';

export interface Fault {
  kind: FaultKind;
  /** The same request may well succeed if it is sent again. */
  isTransient: boolean;
  status?: number;
  /** The server's own account, which may hold secrets. */
  serverMessage?: string;
  retryAfterMs?: number;
  /** What was thrown, for the log. */
  cause: unknown;
}

/**
 * The first row that fits wins. Servers agree on neither statuses nor codes: no credit can be a 400, a 402 or a 429,
 * and an error inside a 200 has no status at all. So `words` is looked for in the error's code, type and message.
 */
const SIGNS: readonly { kind: FaultKind; statuses?: number[]; words?: RegExp; isTransient?: true }[] = [
  {
    kind: 'wrong_key',
    statuses: [401],
    words: /authentication_error|(invalid|incorrect|pass a valid).api.key|api key (not valid|expired)/i,
  },
  {
    kind: 'no_credit',
    statuses: [402],
    words: /insufficient.(quota|balance|credit)|billing_error|credit balance|exceeded_current_quota|arrearage/i,
  },
  // More tokens in one request than the account may send in a minute: no wait will help.
  { kind: 'over_allowance', words: /request too large.*per min/i },
  // Kimi reports overload as a 429, for which no key is to blame.
  { kind: 'overloaded', words: /engine_overloaded/, isTransient: true },
  { kind: 'rate_limit', statuses: [429], words: /rate.limit/i, isTransient: true },
  { kind: 'overloaded', statuses: [503, 529], words: /overloaded/i, isTransient: true },
  {
    kind: 'no_tools',
    words:
      /(not|that) support (tool|function.call)|(tools|tool.use|(tool|function).calling)\W* (is|are) not (supported|enabled)|requires --(jinja|enable-auto-tool-choice)|unsupported param\w*\W+tools/i,
  },
  // Before the context's row, since Groq names the context in this refusal too.
  {
    kind: 'reply_limit',
    words:
      /range of max_tokens|max_\w*tokens\W+(must be (less|at most)|\d+ > \d+|is too large: \d+\. this model supports)/i,
  },
  {
    kind: 'context_too_long',
    statuses: [413],
    words:
      /context.(length|window|size|limit)|(prompt|input) is too long|input token count|model token limit|range of input length|reduce the length of the messages/i,
  },
  {
    kind: 'unknown_model',
    words:
      /model_(not_found|decommissioned)|DeploymentNotFound|(unknown|invalid|valid) model|not_found_error model|models?\b.*(not found|not exist)/i,
  },
  { kind: 'forbidden', statuses: [403], words: /permission_error/ },
  { kind: 'not_found', statuses: [404, 405] },
  { kind: 'timeout', statuses: [408, 504], words: /timeout_error/, isTransient: true },
  // Groq answers 400 when its model writes a call that it cannot parse.
  { kind: 'server_error', statuses: [409], words: /tool_use_failed/, isTransient: true },
  { kind: 'rejected', words: /invalid_request_error|invalid_prompt/ },
];

/** A server may quote the whole request after its reason, and the words of that are no sign of anything. */
const MAX_ACCOUNT_LENGTH = 2000;

const accountSchema = z.union([
  z.string().transform((message) => ({ message, type: undefined, code: undefined, param: undefined })),
  z.object({
    message: z.string().optional().catch(undefined),
    type: z.unknown().optional(),
    code: z.unknown().optional(),
    param: z.string().optional().catch(undefined),
  }),
]);
/** Read by shape, so that no SDK has to be loaded. Anthropic's keeps the whole body, with the account one level down. */
const thrownSchema = z.object({
  status: z.number().optional(),
  headers: z.custom<Headers>().optional(),
  error: z
    .union([z.object({ error: accountSchema }).transform((body) => body.error), accountSchema])
    .optional()
    .catch({}),
});

/** Works out what went wrong from whatever an exchange threw. */
export function diagnose(thrown: unknown): Fault {
  if (thrown instanceof NoticedFault) {
    return { kind: thrown.kind, isTransient: ['stalled', 'unreachable'].includes(thrown.kind), cause: thrown };
  }
  const { status, headers, error } = thrownSchema.safeParse(thrown).data ?? {};
  if (status === undefined && error === undefined) return { ...diagnoseTransport(thrown), cause: thrown };

  // An error inside a 200 may give as its code the status that it would have had.
  const meantStatus = status ?? (typeof error?.code === 'number' ? error.code : undefined);
  // MiMo gives its reason as `param`, where the others give a field's name.
  const serverMessage = error?.param?.includes(' ') ? `${error.message}: ${error.param}` : error?.message;
  const account = [error?.code, error?.type, serverMessage].join(' ').slice(0, MAX_ACCOUNT_LENGTH);
  const sign = SIGNS.find(({ statuses, words }) => statuses?.includes(meantStatus ?? 0) || words?.test(account));
  const isServersFault = meantStatus === undefined || meantStatus >= 500;
  return {
    kind: sign?.kind ?? (status === undefined ? 'error_in_reply' : isServersFault ? 'server_error' : 'rejected'),
    isTransient: sign ? Boolean(sign.isTransient) : isServersFault,
    status,
    serverMessage,
    retryAfterMs: readRetryAfter(headers?.get('retry-after')) ?? waitNamedIn(account),
    cause: thrown,
  };
}

/** No server reported an error: either the connection failed, or what came through it made no sense. */
function diagnoseTransport(thrown: unknown): Omit<Fault, 'cause'> {
  const causes = describeCauses(thrown);
  // A parser's message quotes the reply, which could say anything.
  if (!/SyntaxError|ZodError/.test(causes)) {
    if (/timed out|timeout/i.test(causes)) return { kind: 'timeout', isTransient: true };
    if (/connection|terminated|ECONN|stream ended/i.test(causes)) return { kind: 'unreachable', isTransient: true };
  }
  return { kind: 'malformed', isTransient: false };
}

function describeCauses(error: unknown): string {
  const cause = typeof error === 'object' && error !== null && 'cause' in error ? error.cause : undefined;
  return cause ? `${error}\n${describeCauses(cause)}` : String(error);
}

/** The header holds either seconds or a date. */
function readRetryAfter(header: string | null | undefined): number | undefined {
  if (!header) return undefined;
  const waitMs = Number.isNaN(Number(header)) ? Date.parse(header) - Date.now() : Number(header) * 1000;
  return Number.isNaN(waitMs) ? undefined : Math.max(waitMs, 0);
}

/** Gemini sends no header, and errors inside a stream have none: "retry in 34.5s", "try again in 1m2s". */
function waitNamedIn(account: string): number | undefined {
  const [found, hours = 0, minutes = 0, seconds = 0, ms = 0] =
    /(?:retry|try again) in (?=[\d.]+(?:h|m|s))(?:(\d+)h)?(?:(\d+)m(?!s))?(?:(\d+(?:\.\d+)?)s)?(?:(\d+(?:\.\d+)?)ms)?/i.exec(
      account,
    ) ?? [];
  return found ? ((Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000 + Number(ms) : undefined;
}
