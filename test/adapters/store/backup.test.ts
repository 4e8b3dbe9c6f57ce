import { beforeAll } from '@jest/globals';
import { type Database, openDatabase } from '../../../src/adapters/store/database.js';
import { whenFileEnds } from '../../support/cleanup.js';
import { newHome } from '../../support/home.js';
import { backupBehaviour } from './backups.js';

let database: Database;
beforeAll(async () => {
  database = await openDatabase({ home: await newHome() });
  whenFileEnds(database.close);
});

backupBehaviour(() => database);
