import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readContacts } from '../src/contacts.js';

test('reads a contact from each line', () => {
  assert.deepEqual(readContacts('Bo,bo@example.com\n,x@example.com\n'), [
    { name: 'Bo', email: 'bo@example.com' },
    { name: '', email: 'x@example.com' },
  ]);
});

test('keeps quoted fields whole', () => {
  assert.deepEqual(readContacts('"Okafor, Ada",ada@example.com\n"Jo ""JJ"", Jr","jo@example.com"'), [
    { name: 'Okafor, Ada', email: 'ada@example.com' },
    { name: 'Jo "JJ", Jr', email: 'jo@example.com' },
  ]);
});
