import { randomUUID } from 'node:crypto';
import { expect, it } from '@jest/globals';
import { openDatabase } from '../../../src/adapters/store/database.js';
import { databaseBudget } from '../../../src/adapters/store/spending.js';
import { whenTestEnds } from '../../support/cleanup.js';
import { newHome } from '../../support/home.js';
import { describeNeeding } from '../../support/needs.js';
import { startPostgres } from '../../support/postgres.js';

describeNeeding('postgres', 'a budget on a PostgreSQL server', () => {
  it('grants workers that ask at once no more than there is', async () => {
    const postgres = await startPostgres();
    whenTestEnds(postgres.stop);
    const place = { home: await newHome(), url: await postgres.newDatabase() };
    const workers = [await openDatabase(place), await openDatabase(place), await openDatabase(place)];
    for (const { close } of workers) whenTestEnds(close);

    const monthly = { period: 'month', unit: 'usd', limit: 1, setting: 'MONTHLY' } as const;
    const now = () => new Date('2030-12-15');
    const answers = await Promise.all(
      workers.flatMap((database) =>
        Array.from({ length: 10 }, (_, repositoryId) =>
          databaseBudget(database, [monthly], { run: randomUUID(), repositoryId }, now).reserve({
            inputTokens: 1,
            outputTokens: 1,
            usd: 0.3,
          }),
        ),
      ),
    );

    expect(answers.filter(({ kind }) => kind === 'reserved')).toHaveLength(3);
  });
});
