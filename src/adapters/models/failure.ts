import { PatchPilotError } from '../../core/errors.js';
import {
  ContextOverflow,
  ImagesRefused,
  type ModelRequest,
  ModelUnavailable,
  ModelUnusable,
  ToolsRefused,
} from '../../core/ports/model.js';
import type { Fault, FaultKind } from './diagnose.js';
import { explain } from './explain.js';
import type { Endpoint } from './protocol.js';

const LASTING: readonly FaultKind[] = [
  'wrong_key',
  'forbidden',
  'no_credit',
  'unknown_model',
  'not_found',
  'context_too_small',
  'reply_limit',
];
const TOO_LONG: readonly FaultKind[] = ['context_too_long', 'over_allowance'];
const NOT_OF_IMAGES: readonly FaultKind[] = [
  'wrong_key',
  'no_credit',
  'rate_limit',
  'overloaded',
  'stalled',
  'reply_limit',
  'context_too_small',
];

/** The error that ends a call. Its class tells the conversation what is still worth trying. */
export function failureOf(
  fault: Fault,
  request: ModelRequest,
  endpoint: Endpoint,
  apiKey: string | undefined,
): PatchPilotError {
  const { message, remedy } = explain(fault, endpoint, apiKey);
  return new (classOf(fault, request))('model_failed', message, remedy, { cause: fault.cause });
}

function classOf(fault: Fault, request: ModelRequest): typeof PatchPilotError {
  if (fault.kind === 'no_tools' && request.tools.length > 0) return ToolsRefused;
  if (mayBlameImages(fault, request)) return ImagesRefused;
  if (TOO_LONG.includes(fault.kind)) return ContextOverflow;
  if (LASTING.includes(fault.kind)) return ModelUnusable;
  return fault.isTransient ? ModelUnavailable : PatchPilotError;
}

/** Servers that take no image say so with a 400, a 404 or a 500, and in no agreed words. */
function mayBlameImages({ kind }: Fault, { images = [], messages }: ModelRequest): boolean {
  if (images.length === 0 || NOT_OF_IMAGES.includes(kind)) return false;
  const wereTakenBefore = messages.some(({ role }) => role === 'assistant');
  return !wereTakenBefore || kind === 'rejected';
}
