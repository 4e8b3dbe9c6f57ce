// biome-ignore-all lint/suspicious/noArrayIndexKey: the files and lines of a diff never change places.
import { memo, useState } from 'react';
import { amount } from '../format.js';
import { Scroller } from '../parts/text.js';
import { counterpartOf, type DiffFile, type DiffLine, readDiff, splitAtChange } from './read-diff.js';

const LINES_AT_FIRST = 200;
const FILES_AT_FIRST = 10;
const SIGNS: Record<DiffLine['kind'], string> = { added: '+', removed: '−', same: '', note: '' };

export const Diff = memo(function Diff({ text }: { text: string }) {
  const [most, setMost] = useState(FILES_AT_FIRST);
  const files = readDiff(text);
  return (
    <div className="stack tight">
      {files.slice(0, most).map((file, index) => (
        <FileDiff key={index} {...file} />
      ))}
      {files.length > most && (
        <button type="button" className="button" onClick={() => setMost(most * 5)}>
          Show more: {amount(files.length - most, 'file')} left
        </button>
      )}
    </div>
  );
});

function FileDiff({ path, lines }: DiffFile) {
  const [most, setMost] = useState(LINES_AT_FIRST);
  const countOf = (kind: DiffLine['kind']) => lines.filter((line) => line.kind === kind).length;
  return (
    <div className="card diff">
      <div className="diff-head">
        <span className="path">{path || 'Diff'}</span>
        <span className="toned good">+{countOf('added')}</span>
        <span className="toned bad">−{countOf('removed')}</span>
      </div>
      <Scroller label={`Changes to ${path || 'a file'}`}>
        <div className="diff-lines">
          {lines.slice(0, most).map(({ kind, text, before, after }, index) => (
            <div key={index} className={`line ${kind}`}>
              <span aria-hidden="true">{before}</span>
              <span aria-hidden="true">{after}</span>
              <span>{SIGNS[kind]}</span>
              <code>{highlighted(text, counterpartOf(lines, index))}</code>
            </div>
          ))}
        </div>
      </Scroller>
      {lines.length > most && (
        <button type="button" className="more" onClick={() => setMost(most * 5)}>
          Show more: {amount(lines.length - most, 'line')} left
        </button>
      )}
    </div>
  );
}

function highlighted(text: string, counterpart: string | undefined) {
  if (counterpart === undefined) return text;
  const [start, change, end] = splitAtChange(text, counterpart);
  if (!start.trim() && !end) return text;
  return (
    <>
      {start}
      {change && <mark>{change}</mark>}
      {end}
    </>
  );
}
