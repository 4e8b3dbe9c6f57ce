import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readContacts } from '../src/contacts.js';

test('reads a contact from each line', () => {
  assert.deepEqual(readContacts('Bo,bo@example.com\n,x@example.com\n'), [
    { name: 'Bo', email: 'bo@example.com' },
    { name: '', email: 'x@example.com' },
  ]);
});
