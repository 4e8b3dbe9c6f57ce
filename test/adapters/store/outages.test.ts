import { expect, it } from '@jest/globals';
import { patiently } from '../../../src/adapters/store/outages.js';
import { Suspension } from '../../../src/core/errors.js';

function failingOnce(error: object): () => Promise<string> {
  const errors = [error];
  return () => (errors.length > 0 ? Promise.reject(errors.pop()) : Promise.resolve('answer'));
}

it.each([{ code: '57P01' }, { code: 'ECONNREFUSED' }, { message: 'Connection terminated unexpectedly' }])(
  'asks again after %j',
  async (error) => {
    expect(await patiently(failingOnce(error))).toBe('answer');
  },
);

it("passes on an error that is the statement's own", async () => {
  await expect(patiently(failingOnce({ code: '23505' }))).rejects.toEqual({ code: '23505' });
});

it.each([
  ['stays away', () => Promise.reject({ code: 'ECONNREFUSED' })],
  ['is silent', () => new Promise(() => {})],
])('suspends if the database %s', async (_, work) => {
  await expect(patiently(work, 10)).rejects.toBeInstanceOf(Suspension);
});
