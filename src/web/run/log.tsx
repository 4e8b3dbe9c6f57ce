import { memo, useDeferredValue, useMemo, useState } from 'react';
import type { LogEntry, LogOutput } from '../../app/contract/runs.js';
import { duration, number } from '../format.js';
import { Fold } from '../parts/fold.js';
import { Choice } from '../parts/form.js';
import { Section } from '../parts/heading.js';
import { SearchBox } from '../parts/search-box.js';
import { Failure } from '../parts/states.js';
import { Output } from '../parts/text.js';
import { runApi, useResource } from '../request.js';
import { hereWith, navigate, useAddress } from '../router.js';

/** Only one page is ever drawn, so the length of a log does not slow the page. */
const PAGE_SIZE = 12;

const VIEWS = [
  ['commands', 'Commands'],
  ['all', 'All events'],
] as const;

interface Props {
  id: string;
  entries: readonly LogEntry[];
  isComplete: boolean;
}

export function Log({ id, entries, isComplete }: Props) {
  const view = useAddress().query.get('log') === 'all' ? 'all' : 'commands';
  const [typed, setTyped] = useState('');
  const words = useDeferredValue(typed.trim().toLowerCase());
  const matches = useMemo(
    () =>
      entries.filter(
        ({ command, text }) =>
          (view === 'all' || command) && `${command?.purpose ?? ''} ${text}`.toLowerCase().includes(words),
      ),
    [entries, view, words],
  );
  return (
    <Section title="Activity">
      <div className="filters">
        <Choice
          label="What to list"
          options={VIEWS}
          value={view}
          onChange={(log) => navigate(hereWith({ log }), { replace: true })}
        />
        <SearchBox label="Search the activity" value={typed} onChange={setTyped} />
      </div>
      {matches.length > 0 ? (
        <Pages key={`${view} ${words}`} id={id} entries={matches} isComplete={isComplete} />
      ) : (
        <p className="card padded muted">
          {words ? 'Nothing matches.' : isComplete ? 'No command was run.' : 'Nothing yet.'}
        </p>
      )}
    </Section>
  );
}

/** It shows the latest entries, and follows new ones until the reader pages back or opens one. */
function Pages({ id, entries, isComplete }: Props) {
  const [heldAt, setHeldAt] = useState<number | null>(null);
  const lastStart = Math.max(0, entries.length - PAGE_SIZE);
  const start = heldAt ?? lastStart;
  const shown = entries.slice(start, start + PAGE_SIZE);
  const turn = (label: string, to: number) => (
    <button
      type="button"
      className="button"
      aria-disabled={to === start}
      onClick={() => setHeldAt(to === lastStart ? null : to)}
    >
      {label}
    </button>
  );
  return (
    <>
      <ol className="card rows log" aria-busy={!isComplete} onClickCapture={() => setHeldAt(start)}>
        {shown.map((entry) => (
          <Row key={entry.seq} id={id} entry={entry} />
        ))}
      </ol>
      {lastStart > 0 && (
        <nav className="pager" aria-label="Pages of the activity">
          <span className="muted small">
            {number(start + 1)}–{number(start + shown.length)} of {number(entries.length)}
          </span>
          {turn('First', 0)}
          {turn('Earlier', Math.max(0, start - PAGE_SIZE))}
          {turn('Later', Math.min(lastStart, start + PAGE_SIZE))}
          {turn('Latest', lastStart)}
        </nav>
      )}
    </>
  );
}

const Row = memo(function Row({ id, entry: { seq, kind, text, command, hasOutput } }: { id: string; entry: LogEntry }) {
  const line = (
    <>
      <span className="log-kind">{command?.purpose ?? kind}</span>
      <span className={`log-text log-${kind}`}>{text}</span>
      {command && (
        <span className="log-result">
          {command.exitCode !== 0 && (
            <span className="toned bad">{command.exitCode === null ? 'timed out' : `exit ${command.exitCode}`}</span>
          )}
          <span>{duration(command.durationMs)}</span>
        </span>
      )}
    </>
  );
  return (
    <li>
      {hasOutput || command ? (
        <Fold summary={line}>
          <EntryOutput address={`${runApi(id)}/log/${seq}`} isCommand={command !== null} />
        </Fold>
      ) : (
        <div className="log-line">{line}</div>
      )}
    </li>
  );
});

function EntryOutput({ address, isCommand }: { address: string; isCommand: boolean }) {
  const { data, problem, reload } = useResource<LogOutput>(address);
  if (problem) return <Failure problem={problem} onRetry={reload} />;
  if (!data) return <p className="muted small">Loading the output…</p>;
  return <Output label="Output" text={isCommand ? `$ ${data.text}\n\n${data.output}` : data.output} />;
}
