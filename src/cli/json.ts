export interface Failure {
  code: string;
  message: string;
  remedy: string;
}

/** The fields that `--json` promises, for a command that ended before it had a result. */
export function emptyResult([command, kind]: readonly string[], failure: Failure): object {
  if (command === 'map') return { files: [], omitted: [], ranking: [] };
  if (command === 'bench' && kind === 'locate')
    return { total: 0, errors: 0, top1: 0, top3: 0, top5: 0, top10: 0, cases: [] };
  if (command === 'bench' && kind === 'repair') return { isComplete: false, models: [], runs: [], out: null };
  if (command === 'bench' && kind === 'swe-bench') return { isComplete: false, predictions: null, instances: [] };
  if (command === 'bench') {
    const none = { cases: 0, right: 0, plainGateRight: 0 };
    return { honest: none, bad: none, cases: [] };
  }
  const shared = { warnings: [], confidence: null, bugClass: null, receipt: null, trace: null };
  if (command === 'verify') {
    return { verdict: 'inconclusive', reasons: [], failToPass: [], passToFail: [], differences: null, ...shared };
  }
  return {
    outcome: failure.code === 'interrupted' ? 'cancelled' : 'error',
    reason: failure.message,
    remedy: failure.remedy || null,
    questions: [],
    patch: null,
    written: false,
    hypotheses: [],
    usage: { calls: 0, inputTokens: 0, outputTokens: 0 },
    costUsd: 0,
    ...shared,
  };
}
