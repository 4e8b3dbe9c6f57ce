import type { Run } from '../run.js';

/** Gathers the vendor's word on the change. It is recorded once, so a resumed run searches nothing again. */
export async function research({ state, record }: Run): Promise<undefined> {
  const sources = state.started.task.migration?.example?.sources ?? [];
  await record({ type: 'researched', research: { kind: 'evidence', sources, queries: [], passedOver: [] } });
}
