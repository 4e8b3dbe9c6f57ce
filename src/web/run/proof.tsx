import { useState } from 'react';
import type { Proof } from '../../app/contract/run-view.js';
import type { Fate } from '../../core/verdict.js';
import { amount } from '../format.js';
import type { Look } from '../parts/badge.js';
import { Icon } from '../parts/icon.js';

const ROWS_AT_FIRST = 6;

const FATES: Record<Fate, Look> = {
  passed: { label: 'Passes', tone: 'good', icon: 'check' },
  failed: { label: 'Fails', tone: 'bad', icon: 'cross' },
  mixed: { label: 'Flaky', tone: 'warn', icon: 'alert' },
  skipped: { label: 'Skipped', tone: 'plain', icon: 'dash' },
  absent: { label: 'Not run', tone: 'plain', icon: 'dash' },
};

type TestRow = Proof['tests'][number];

/** The run before the fix may take only the patch's own tests; the baseline has seen the others. */
const fateBefore = ({ baseline, before }: TestRow) => (before === 'absent' ? baseline : before);

export const isMended = (row: TestRow) => fateBefore(row) === 'failed' && row.after === 'passed';
export const isBroken = ({ baseline, after }: TestRow) => baseline === 'passed' && after === 'failed';

/** Tests that pass throughout decide nothing, and are left grey. */
export function ProofTable({ tests, testCount }: Proof) {
  const [isWhole, setWhole] = useState(false);
  const shown = isWhole ? tests : tests.slice(0, ROWS_AT_FIRST);
  if (tests.length === 0) return null;
  return (
    <div className="card">
      <table className="table proof">
        <caption className="unseen">Tests before and after the fix</caption>
        <thead>
          <tr>
            <th scope="col">Test</th>
            <th scope="col">Before</th>
            <th scope="col">After</th>
          </tr>
        </thead>
        <tbody>
          {shown.map((row) => (
            <tr
              key={row.test}
              className={fateBefore(row) === 'passed' && row.after === 'passed' ? 'steady' : undefined}
            >
              <TestName id={row.test} isNew={row.baseline === 'absent'} />
              <FateCell fate={fateBefore(row)} />
              <FateCell fate={row.after} />
            </tr>
          ))}
        </tbody>
      </table>
      {shown.length < tests.length && (
        <button type="button" className="more" onClick={() => setWhole(true)}>
          Show {amount(tests.length - shown.length, 'more test')}
        </button>
      )}
      {isWhole && testCount > tests.length && (
        <p className="table-note">And {amount(testCount - tests.length, 'more test')}, not listed here.</p>
      )}
    </div>
  );
}

/** A migration's cases that its author never saw. The protected ones are among the tests. */
export function AuditTable({ cases: all }: Pick<Proof, 'cases'>) {
  const [isWhole, setWhole] = useState(false);
  const cases = all.filter(({ kind }) => kind === 'audit');
  const shown = isWhole ? cases : cases.slice(0, ROWS_AT_FIRST);
  if (cases.length === 0) return null;
  return (
    <div className="card">
      <table className="table proof">
        <caption className="unseen">Audit cases after the change</caption>
        <thead>
          <tr>
            <th scope="col">Audit case, hidden from the author</th>
            <th scope="col">After</th>
          </tr>
        </thead>
        <tbody>
          {shown.map(({ name, passed, failure }) => (
            <tr key={name} className={passed ? 'steady' : undefined}>
              <th scope="row">
                {name}
                {failure && <small className="path written">{failure}</small>}
              </th>
              <FateCell fate={passed ? 'passed' : 'failed'} />
            </tr>
          ))}
        </tbody>
      </table>
      {shown.length < cases.length && (
        <button type="button" className="more" onClick={() => setWhole(true)}>
          Show {amount(cases.length - shown.length, 'more case')}
        </button>
      )}
    </div>
  );
}

function TestName({ id, isNew }: { id: string; isNew: boolean }) {
  const [file, ...names] = id.split('::');
  return (
    <th scope="row">
      {names.join('::') || file} {isNew && <span className="tag">new</span>}
      {names.length > 0 && <small className="path">{file}</small>}
    </th>
  );
}

function FateCell({ fate }: { fate: Fate }) {
  const { label, tone, icon } = FATES[fate];
  return (
    <td>
      <span className={`fate ${tone}`}>
        <Icon name={icon} />
        {label}
      </span>
    </td>
  );
}
