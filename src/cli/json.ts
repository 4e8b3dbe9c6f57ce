/** The fields that `--json` promises, for a command that ended before it had a result. */
export function emptyResult(command: string | undefined, wasInterrupted: boolean): object {
  if (command === 'verify') {
    return { verdict: 'inconclusive', reasons: [], warnings: [], failToPass: [], passToFail: [], confidence: null };
  }
  const usage = { calls: 0, inputTokens: 0, outputTokens: 0 };
  return {
    outcome: wasInterrupted ? 'cancelled' : 'error',
    patch: null,
    hypotheses: [],
    confidence: null,
    usage,
    trace: null,
  };
}
