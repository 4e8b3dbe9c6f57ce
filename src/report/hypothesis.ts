import type { Hypothesis } from '../core/task.js';
import { blocks, bullets, fence, fitted, prose } from './markdown.js';

const MAX_REASONS = 6;

export function describeReasons({ reasons }: Pick<Hypothesis, 'reasons'>): string {
  return bullets(...reasons.slice(0, MAX_REASONS).map(({ code, message }) => `${prose(message, 400)} (\`${code}\`)`));
}

/** @param ordinal its place among all the failed hypotheses of the issue */
export function hypothesisComment(hypothesis: Hypothesis, ordinal: number): string {
  const { summary, diff, output } = hypothesis;
  return fitted((room) =>
    blocks(
      `### Failed hypothesis ${ordinal}`,
      prose(summary),
      fence(diff, 'diff', 13_000 * room),
      '**What refuted it**',
      describeReasons(hypothesis),
      output && fence(output, 'text', 4500 * room),
    ),
  );
}
