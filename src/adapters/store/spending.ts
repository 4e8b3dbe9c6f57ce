import { Suspension } from '../../core/errors.js';
import type { Budget, Shortfall } from '../../core/ports/budget.js';
import type { Usage } from '../../core/ports/model.js';
import { type Database, exclusively, type Sql } from './sql.js';

/** How much a repository may spend in a day, or the whole service in a month. */
export type Allowance = Pick<Shortfall, 'period' | 'unit' | 'limit' | 'setting'>;

export interface Spender {
  run: string;
  repositoryId: number;
}

/** Keeps one row for each model call, whether or not there is an allowance to hold it against. */
export function databaseBudget(
  database: Database,
  allowances: readonly Allowance[],
  spender: Spender,
  now = () => new Date(),
): Budget {
  async function reserve(sql: Sql, worstCase: Usage): Promise<Shortfall | number> {
    const at = now();
    for (const allowance of allowances) {
      const wanted = allowance.unit === 'usd' ? worstCase.usd : worstCase.inputTokens + worstCase.outputTokens;
      if (wanted === undefined) continue;
      const [start, renewsAt] = boundsOf(allowance.period, at);
      const spent = await spentSince(sql, start, allowance.period === 'day' ? spender.repositoryId : null);
      if (spent[allowance.unit] + wanted > allowance.limit) return { kind: 'short', ...allowance, renewsAt };
    }
    return addCall(sql, spender, at, worstCase);
  }

  return {
    async reserve(worstCase) {
      // One at a time, on all workers: each must see what the one before has reserved.
      const call = await exclusively(database, 'spending', (sql) => reserve(sql, worstCase)).catch((cause) => {
        // The run has done nothing wrong, and can go on from its log once the database is back.
        throw new Suspension('The budgets could not be read.', { cause });
      });
      if (typeof call !== 'number') return call;
      return {
        kind: 'reserved',
        async settle({ inputTokens, outputTokens, usd = null }) {
          await database.sql.query(
            'UPDATE patchpilot.spending SET input_tokens = $3, output_tokens = $4, usd = $5 WHERE run = $1 AND call = $2',
            [spender.run, call, Math.ceil(inputTokens), Math.ceil(outputTokens), usd],
          );
        },
      };
    },
  };
}

function boundsOf(period: Allowance['period'], at: Date): [start: Date, end: Date] {
  const [year, month, day] = [at.getUTCFullYear(), at.getUTCMonth(), at.getUTCDate()];
  const start = (later: number) =>
    new Date(period === 'day' ? Date.UTC(year, month, day + later) : Date.UTC(year, month + later));
  return [start(0), start(1)];
}

/** @param repositoryId `null` for all of them */
async function spentSince(sql: Sql, start: Date, repositoryId: number | null) {
  const { rows } = await sql.query<Record<Allowance['unit'], number>>(
    `SELECT coalesce(sum(input_tokens + output_tokens), 0) AS tokens, coalesce(sum(usd), 0) AS usd
     FROM patchpilot.spending WHERE at >= $1 AND ($2::bigint IS NULL OR repository = $2)`,
    [start, repositoryId],
  );
  return rows[0] ?? { tokens: 0, usd: 0 };
}

/** Returns the call's number. A call that is made again after a crash gets a new one, since both may be billed. */
async function addCall(sql: Sql, { run, repositoryId }: Spender, at: Date, usage: Usage): Promise<number> {
  const { rows } = await sql.query<{ last: number | null }>(
    'SELECT max(call) AS last FROM patchpilot.spending WHERE run = $1',
    [run],
  );
  const call = (rows[0]?.last ?? 0) + 1;
  await sql.query(
    `INSERT INTO patchpilot.spending (run, call, repository, at, input_tokens, output_tokens, usd)
     VALUES ($1, $2, $3, $4, $5, $6, $7)`,
    [run, call, repositoryId, at, Math.ceil(usage.inputTokens), Math.ceil(usage.outputTokens), usage.usd ?? null],
  );
  return call;
}
