import type { Session } from '../../app/contract/session.js';
import { Notice } from '../parts/badge.js';
import { Prose } from '../parts/text.js';

export function SandboxNotice({ problem }: { problem: Session['sandboxProblem'] }) {
  if (!problem) return null;
  return (
    <Notice tone="warn" title={problem.message}>
      <p>
        <Prose text={problem.remedy} />
      </p>
    </Notice>
  );
}
