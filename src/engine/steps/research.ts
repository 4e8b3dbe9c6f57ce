import { PatchPilotError } from '../../core/errors.js';
import { breakageOf } from '../../core/findings.js';
import type { Research } from '../../core/research.js';
import { reportOf } from '../../core/task.js';
import type { Run } from '../run.js';

/** Gathers the vendor's word on the change. It is recorded once, so a resumed run searches nothing again. */
export async function research(run: Run): Promise<undefined> {
  const sources = run.state.started.task.migration?.example?.sources;
  const found: Research = sources ? { kind: 'evidence', sources, queries: [], passedOver: [] } : await lookUp(run);
  await run.record({ type: 'researched', research: found });
}

async function lookUp({ state, setup: { docs }, lab, signal }: Run): Promise<Research> {
  const { subject, upgrade, started } = state;
  if (!subject || !docs)
    throw new PatchPilotError(
      'research_failed',
      'This run cannot read documentation.',
      'Start it with `patchpilot migrate`.',
    );
  const [{ research: ask }, { installedDocuments }, { linksIn }] = await Promise.all([
    import('../../research/index.js'),
    import('../../research/installed.js'),
    import('../../research/links.js'),
  ]);
  const { installation, tree } = await lab.bench();
  const question = {
    subject: upgrade ? { ...subject, fromVersion: upgrade.from } : subject,
    urls: [...(started.task.migration?.urls ?? []), ...linksIn(reportOf(started.task))],
    documents: await installation.lend([], (sandbox) => installedDocuments(sandbox, subject.vendor, tree)),
    focus: breakageOf(state),
  };
  return ask(question, docs, signal);
}
