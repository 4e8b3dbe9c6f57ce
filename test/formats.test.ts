import { cp, readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from '@jest/globals';
import { parseEvent, serializeEvent } from '../src/core/events.js';
import { failedHypotheses } from '../src/core/findings.js';
import { replay } from '../src/core/run-state.js';
import { triggerSchema } from '../src/core/trigger.js';
import { receiptOf } from '../src/report/receipt.js';
import { patchpilotJson } from './cli/command-line.js';
import { folderOf } from './support/trees.js';

const fixture = (path: string) => fileURLToPath(new URL(`../fixtures/formats/${path}`, import.meta.url));
const read = (path: string) => readFile(fixture(path), 'utf8');

// These files are what a release stored. When a test here fails, mend the reader and leave the files alone.
describe('what version 1 stored', () => {
  it('gives back every field of every event, and the same run', async () => {
    const lines = (await read('v1/events.jsonl')).trimEnd().split('\n');
    const events = lines.map(parseEvent);
    expect(events.map((event) => JSON.parse(serializeEvent(event)))).toMatchObject(
      lines.map((line) => JSON.parse(line)),
    );

    const state = replay(events);
    expect(state.ending?.outcome).toBe('verified');
    expect(failedHypotheses(state)).toMatchObject([{ summary: 'The count is one too low.' }]);
    expect(receiptOf(state)).toEqual(JSON.parse(await read('v1/receipt.json')));
  });

  it('replays a receipt with no difference', async () => {
    const folder = await folderOf({});
    await cp(fixture('repository'), folder, { recursive: true });
    const { json } = await patchpilotJson(folder, ['verify', '--receipt', fixture('v1/receipt.json')]);
    expect(json).toMatchObject({ verdict: 'verified', differences: [] });
  });

  it("reads a waiting job's trigger", async () => {
    const stored = JSON.parse(await read('v1/trigger.json'));
    expect(triggerSchema.parse(stored)).toMatchObject(stored);
  });
});

describe('what version 2 stored', () => {
  const linesOf = async (path: string) => (await read(path)).trimEnd().split('\n');

  it('gives back every field of every event, and the same runs', async () => {
    const lines = await linesOf('v2/events.jsonl');
    const events = lines.map(parseEvent);
    expect(events.map((event) => JSON.parse(serializeEvent(event)))).toMatchObject(
      lines.map((line) => JSON.parse(line)),
    );

    const starts = events.flatMap(({ seq }, index) => (seq === 1 ? index : []));
    const runs = starts.map((start, index) => replay(events.slice(start, starts[index + 1])));
    expect(runs.map(({ started, ending }) => `${started.task.goal}: ${ending?.outcome}`)).toEqual([
      'reproduce: reproduced',
      'fix: verified',
      'revise: verified',
      'revise: no_change',
    ]);
  });

  it('reads each trigger', async () => {
    const stored = (await linesOf('v2/triggers.jsonl')).map((line) => JSON.parse(line));
    expect(stored.map((trigger) => triggerSchema.parse(trigger))).toMatchObject(stored);
  });
});
