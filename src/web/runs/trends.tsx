import type { ReactNode } from 'react';
import type { Stats } from '../../app/contract/runs.js';
import { cost, number, percent } from '../format.js';
import type { Tone } from '../parts/badge.js';
import { Fold } from '../parts/fold.js';
import { Scroller } from '../parts/text.js';

type Day = Stats['days'][number];

interface Series {
  label: string;
  tone: Tone;
  of(day: Day): number;
  format(value: number): string;
}

const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);

function outcomes(label: string, tone: Tone, ...names: (keyof Day['outcomes'])[]): Series {
  return { label, tone, of: (day) => sum(names.map((name) => day.outcomes[name] ?? 0)), format: number };
}

const VERIFIED = outcomes('Verified', 'good', 'verified');
const OUTCOMES = [
  VERIFIED,
  outcomes('Not proved', 'warn', 'unresolved', 'not_reproduced', 'unverified'),
  outcomes('Failed', 'bad', 'setup_failed', 'error'),
  outcomes('Other', 'plain', 'reproduced', 'no_change', 'cancelled'),
];
const MERGED: Series = { label: 'Merged', tone: 'merged', of: (day) => day.merged, format: number };
const COST: Series = { label: 'Cost', tone: 'info', of: (day) => day.costUsd, format: cost };

const DAY_FORMAT = new Intl.DateTimeFormat('en-US', { month: 'short', day: 'numeric', timeZone: 'UTC' });
const dayName = ({ day }: Day) => DAY_FORMAT.format(new Date(day));

export function Trends({ days }: { days: readonly Day[] }) {
  const total = (series: Series) => sum(days.map(series.of));
  const runs = sum(OUTCOMES.map(total));
  const verified = total(VERIFIED);
  return (
    <div className="card">
      <div className="trends">
        <Chart title="Finished runs" days={days} series={OUTCOMES}>
          {number(runs)} {runs > 0 && <small>{percent(verified / runs)} verified</small>}
        </Chart>
        <Chart title="Merged" days={days} series={[MERGED]}>
          {number(total(MERGED))} <small>of the App's pull requests</small>
        </Chart>
        <Chart title="Known model cost" days={days} series={[COST]}>
          {cost(total(COST))} {runs > 0 && <small>{cost(total(COST) / runs)} a run</small>}
        </Chart>
      </div>
      <div className="trends-table">
        <Fold summary="Show as a table">
          <Figures days={days} />
        </Fold>
      </div>
    </div>
  );
}

interface ChartProps {
  title: string;
  days: readonly Day[];
  series: readonly Series[];
  children: ReactNode;
}

function Chart({ title, days, series, children }: ChartProps) {
  const peak = Math.max(...days.map((day) => sum(series.map(({ of }) => of(day)))));
  const most = series[0]?.format(peak);
  const describe = (day: Day) => series.map(({ label, of, format }) => `${label}: ${format(of(day))}`);
  const [first, last] = [days[0], days.at(-1)].map((day) => day && dayName(day));
  return (
    <figure className="chart">
      <figcaption>
        <span className="figure-name">{title}</span>
        <span className="figure-value">{children}</span>
      </figcaption>
      <div className="peak" aria-hidden="true">
        {peak > 0 && `${most} a day`}
      </div>
      <div
        className="bars"
        role="img"
        aria-label={`${title} from ${first} to ${last}: at most ${most} a day. The table below has each day.`}
      >
        {days.map((day) => (
          <div key={day.day} title={[dayName(day), ...describe(day)].join('\n')}>
            {series.map(
              ({ label, tone, of }) =>
                of(day) > 0 && <i key={label} className={tone} style={{ height: `${(100 * of(day)) / peak}%` }} />,
            )}
          </div>
        ))}
      </div>
      <div className="axis" aria-hidden="true">
        <span>{first}</span>
        <span>{last}</span>
      </div>
      {series.length > 1 && (
        <ul className="legend">
          {series.map(({ label, tone }) => (
            <li key={label} className={tone}>
              {label}
            </li>
          ))}
        </ul>
      )}
    </figure>
  );
}

function Figures({ days }: { days: readonly Day[] }) {
  const columns = [...OUTCOMES, MERGED, COST];
  return (
    <Scroller label="Figures for each day">
      <table className="table">
        <thead>
          <tr>
            <th scope="col">Day (UTC)</th>
            {columns.map(({ label }) => (
              <th key={label} scope="col" className="numeric">
                {label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {days.toReversed().map((day) => (
            <tr key={day.day}>
              <th scope="row">{dayName(day)}</th>
              {columns.map(({ label, of, format }) => (
                <td key={label} className="numeric">
                  {format(of(day))}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}
