import { useState } from 'react';
import type { RunView } from '../../app/contract/run-view.js';
import { amount, duration } from '../format.js';
import { Section } from '../parts/heading.js';
import { Icon } from '../parts/icon.js';
import { useNow } from '../parts/text.js';

const STEPS_AT_FIRST = 16;

export function Timeline({ run: { steps, status } }: { run: RunView }) {
  const [most, setMost] = useState(STEPS_AT_FIRST);
  if (steps.length === 0) return null;
  const hidden = Math.max(0, steps.length - most);
  return (
    <Section title="Steps">
      {hidden > 0 && (
        <button type="button" className="button" onClick={() => setMost(most * 10)}>
          Show more: {amount(hidden, 'earlier step')}
        </button>
      )}
      <ol className="timeline">
        {steps.slice(hidden).map(({ label, startedAt, durationMs }, index) => {
          const isCurrent = durationMs === null && status === 'running';
          return (
            <li key={hidden + index} aria-current={isCurrent ? 'step' : undefined}>
              <span className="timeline-dot">{isCurrent && <Icon name="spinner" />}</span>
              <span>{label}</span>
              <span className="timeline-time">
                {isCurrent ? <Elapsed since={startedAt} /> : durationMs !== null && duration(durationMs)}
              </span>
            </li>
          );
        })}
      </ol>
    </Section>
  );
}

function Elapsed({ since }: { since: string }) {
  const seconds = Math.max(0, Math.floor((useNow(1000) - Date.parse(since)) / 1000));
  return seconds < 60 ? `${seconds} s` : duration(seconds * 1000);
}
