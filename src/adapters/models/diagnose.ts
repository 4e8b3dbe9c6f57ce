import { z } from 'zod';

export type FaultKind =
  | 'wrong_key'
  | 'forbidden'
  | 'no_credit'
  | 'unknown_model'
  | 'not_found'
  | 'context_too_long'
  | 'rate_limit'
  | 'overloaded'
  | 'server_error'
  | 'rejected'
  | 'error_in_reply'
  | 'unreachable'
  | 'timeout'
  | 'malformed';

export interface Fault {
  kind: FaultKind;
  /** The same request may well succeed if it is sent again. */
  isTransient: boolean;
  status?: number;
  /** The server's own account, which may hold secrets. */
  serverMessage?: string;
  retryAfterMs?: number;
}

/**
 * The first row that fits wins. Servers agree on neither statuses nor codes: no credit can be a 400, a 402 or a 429,
 * and an error inside a 200 has no status at all. So `words` is looked for in the error's code, type and message.
 */
const SIGNS: readonly { kind: FaultKind; statuses?: number[]; words?: RegExp; isTransient?: true }[] = [
  { kind: 'wrong_key', statuses: [401], words: /authentication_error|(invalid|incorrect).api.key|api key not valid/i },
  { kind: 'no_credit', statuses: [402], words: /insufficient.(quota|balance|credit)|billing_error|credit balance/i },
  { kind: 'rate_limit', statuses: [429], words: /rate.limit/i, isTransient: true },
  { kind: 'overloaded', statuses: [503, 529], words: /overloaded/i, isTransient: true },
  {
    kind: 'context_too_long',
    statuses: [413],
    words: /context.(length|window|size|limit)|(prompt|input) is too long|input token count/i,
  },
  {
    kind: 'unknown_model',
    words: /model_not_found|(unknown|invalid|valid) model|not_found_error model|model\b.*(not found|not exist)/i,
  },
  { kind: 'forbidden', statuses: [403], words: /permission_error/ },
  { kind: 'not_found', statuses: [404, 405] },
  { kind: 'timeout', statuses: [408, 504], words: /timeout_error/, isTransient: true },
  // Groq answers 400 when its model writes a call that it cannot parse.
  { kind: 'server_error', statuses: [409], words: /tool_use_failed/, isTransient: true },
  { kind: 'rejected', words: /invalid_request_error|invalid_prompt/ },
];

const accountSchema = z.union([
  z.string().transform((message) => ({ message, type: undefined, code: undefined })),
  z.object({
    message: z.string().optional().catch(undefined),
    type: z.unknown().optional(),
    code: z.unknown().optional(),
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
  const { status, headers, error } = thrownSchema.safeParse(thrown).data ?? {};
  if (status === undefined && error === undefined) return diagnoseTransport(thrown);

  // An error inside a 200 may give as its code the status that it would have had.
  const meantStatus = status ?? (typeof error?.code === 'number' ? error.code : undefined);
  const account = [error?.code, error?.type, error?.message].join(' ');
  const sign = SIGNS.find(({ statuses, words }) => statuses?.includes(meantStatus ?? 0) || words?.test(account));
  const isServersFault = meantStatus === undefined || meantStatus >= 500;
  return {
    kind: sign?.kind ?? (status === undefined ? 'error_in_reply' : isServersFault ? 'server_error' : 'rejected'),
    isTransient: sign ? Boolean(sign.isTransient) : isServersFault,
    status,
    serverMessage: error?.message,
    retryAfterMs: readRetryAfter(headers?.get('retry-after')),
  };
}

/** No server reported an error: either the connection failed, or what came through it made no sense. */
function diagnoseTransport(thrown: unknown): Fault {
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
