import { generateKeyPairSync } from 'node:crypto';
import { expect, it } from '@jest/globals';
import { readAppSettings, readDatabaseUrl } from '../../../src/runtime/settings/app-settings.js';

const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 1024 });
const APP = {
  APP_ID: '1',
  WEBHOOK_SECRET: 'a secret',
  PRIVATE_KEY: privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
};

it.each([
  'postgres://ada:p%2Fss@db:5432/patchpilot?sslmode=require',
  'postgresql://ada:p@ss@[::1]/patchpilot',
  'postgres://ada@/patchpilot?host=/run/postgresql',
])('takes %s for a database', (DATABASE_URL) => {
  expect(readDatabaseUrl({ DATABASE_URL })).toBe(DATABASE_URL);
});

it.each([
  'mysql://ada:CANARY@db/patchpilot',
  'host=db password=CANARY',
  'postgres://ada:12/CANARY@db/patchpilot',
  'postgres://ada:12?CANARY@db/patchpilot',
  'postgres://ada:#CANARY@db/patchpilot',
])('refuses %s without quoting it', (DATABASE_URL) => {
  expect(() => readDatabaseUrl({ DATABASE_URL })).toThrow(
    /^DATABASE_URL is not the address of a PostgreSQL database.$/,
  );
});

it('holds one process to no limit but its own, unless another is set', () => {
  const env = { ...APP, PATCHPILOT_CONCURRENCY: '50' };

  expect(readAppSettings(env, '.')).toMatchObject({ totalConcurrency: 50, installationConcurrency: 50 });
  expect(readAppSettings({ ...env, PATCHPILOT_INSTALLATION_CONCURRENCY: '3' }, '.')?.installationConcurrency).toBe(3);
});
