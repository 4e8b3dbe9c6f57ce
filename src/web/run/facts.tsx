import type { ReactNode } from 'react';
import type { RunView } from '../../app/contract/run-view.js';
import { amount, cost, duration } from '../format.js';
import { Section } from '../parts/heading.js';
import { Link, runAddress } from '../router.js';

const ORIGINS: Record<RunView['origin'], string> = { app: 'GitHub', web: 'This workspace', cli: 'The command line' };

export function Facts({ run }: { run: RunView }) {
  const { calls, inputTokens, outputTokens } = run.usage;
  const facts: Record<string, ReactNode> = {
    Took: run.durationMs !== null && duration(run.durationMs),
    Model: run.model ?? 'None',
    Usage: calls > 0 && `${amount(calls, 'call')}, ${amount(inputTokens + outputTokens, 'token')}`,
    Cost: cost(run.costUsd),
    Sandbox: run.sandbox,
    Tests: run.testCommand && <code>{run.testCommand}</code>,
    Base: run.base,
    From: ORIGINS[run.origin],
    Follows: run.parentRun && <Link to={runAddress(run.parentRun)}>The run before</Link>,
    Run: <code>{run.id}</code>,
  };
  return (
    <Section title="Details">
      <dl className="facts">
        {Object.entries(facts).map(
          ([name, value]) =>
            value && (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
    </Section>
  );
}
