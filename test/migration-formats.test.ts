import { readFile } from 'node:fs/promises';
import { expect, it } from '@jest/globals';
import { parseEvent } from '../src/core/events.js';
import { replay } from '../src/core/run-state.js';
import { triggerSchema } from '../src/core/trigger.js';
import { parseReceipt, receiptOf } from '../src/report/receipt.js';

const read = (name: string) => readFile(new URL(`../fixtures/formats/migration-v3/${name}`, import.meta.url));

// When this fails, mend the reader and leave the files alone.
it("gets a migration's receipt of version 2 from its events of version 3", async () => {
  const state = replay(
    String(await read('events.jsonl'))
      .trimEnd()
      .split('\n')
      .map(parseEvent),
  );
  expect(state.ending?.outcome).toBe('verified');
  expect(receiptOf(state)).toEqual(parseReceipt(await read('receipt.json')));
});

it('reads a trigger of version 3', async () => {
  const stored = JSON.parse(String(await read('trigger.json')));
  expect(triggerSchema.parse(stored)).toEqual(stored);
});
