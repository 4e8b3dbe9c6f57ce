import { compareReceipts, type Receipt } from '../../report/receipt.js';
import type { TracedRun } from './traced-run.js';
import { verdictOf } from './verify-patch.js';

/** What `verify --json` prints, and what the library returns. */
export function verificationResult({ state, receipt, trace }: TracedRun, replayed?: Receipt) {
  const { verdict, reasons, warnings, failToPass, passToFail } = verdictOf(state);
  const confidence = state.candidates[0]?.confidence ?? null;
  const differences = replayed ? compareReceipts(replayed, state) : null;
  const bugClass = state.candidates[0]?.bugClass ?? null;
  return { verdict, reasons, warnings, failToPass, passToFail, confidence, bugClass, differences, receipt, trace };
}
