import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { execa } from 'execa';
import { pino } from 'pino';
import { ownerLabels, ownerMark } from '../../../src/adapters/sandboxes/owner.js';
import { openDatabase } from '../../../src/adapters/store/database.js';
import { insertJob } from '../../../src/adapters/store/jobs.js';
import { sweepUp } from '../../../src/runtime/service/sweep.js';
import { readSettings } from '../../../src/runtime/settings/settings.js';
import { whenTestEnds } from '../../support/cleanup.js';
import { describeNeeding, TEST_IMAGE } from '../../support/needs.js';
import { startPostgres } from '../../support/postgres.js';
import { triggerOf } from '../queue/queue-bench.js';

/** A container and a folder, as a process on a host of another name would have made them. */
async function belongings() {
  const name = `test-${randomUUID()}`;
  const labels = { ...ownerLabels(), 'patchpilot.host': name };
  const folder = join(tmpdir(), `patchpilot-${ownerMark(labels)}-clone`);
  const flags = Object.entries(labels).map(([label, value]) => `--label=${label}=${value}`);
  await mkdir(join(folder, 'objects'), { recursive: true });
  whenTestEnds(() => rm(folder, { recursive: true, force: true }));
  await execa('docker', ['create', '--pull=never', `--name=${name}`, ...flags, TEST_IMAGE, 'true']);
  whenTestEnds(() => execa('docker', ['rm', '--force', name]));
  const left = async () => [existsSync(folder), !(await execa('docker', ['inspect', name], { reject: false })).failed];
  return { id: randomUUID(), owner: JSON.stringify(labels), left };
}

describeNeeding(['docker', 'postgres'], 'the sweep', () => {
  it("removes what a gone worker left under another host name, and nobody else's things", async () => {
    const postgres = await startPostgres();
    whenTestEnds(postgres.stop);
    const database = await openDatabase({ home: '', url: await postgres.newDatabase() });
    whenTestEnds(database.close);
    const [gone, alive, stillHolding, stranger] = await Promise.all([
      belongings(),
      belongings(),
      belongings(),
      belongings(),
    ]);
    for (const { id, owner } of [gone, alive, stillHolding]) {
      const aliveUntil = id === alive.id ? 'infinity' : '-infinity';
      await database.sql.query(
        'INSERT INTO patchpilot.workers (id, owner, slots, alive_until) VALUES ($1, $2, 1, $3)',
        [id, owner, aliveUntil],
      );
    }
    await insertJob(database, 'delivery', triggerOf('held', {}));
    await database.sql.query('UPDATE patchpilot.jobs SET lease = $1, worker = $1', [stillHolding.id]);
    const settings = readSettings({ DOCKER_HOST: process.env.DOCKER_HOST }, process.cwd());

    await sweepUp({ settings, log: pino({ level: 'silent' }) }, database);

    expect(await gone.left()).toEqual([false, false]);
    for (const other of [alive, stillHolding, stranger]) expect(await other.left()).toEqual([true, true]);
  });
});
