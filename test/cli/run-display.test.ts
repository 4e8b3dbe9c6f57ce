import { readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { expect, it } from '@jest/globals';
import { RunDisplay } from '../../src/cli/run-display.js';
import { parseEvent, type RunEvent } from '../../src/core/events.js';
import { replay } from '../../src/core/run-state.js';

it('gives a step that follows itself one heading', () => {
  const log = readFileSync(new URL('../../fixtures/formats/v2/events.jsonl', import.meta.url), 'utf8');
  const events: RunEvent[] = [parseEvent(log.slice(0, log.indexOf('\n')))];
  let shown = '';
  const output = { write: (text: string) => (shown += text) };
  const { signal } = new AbortController();
  const display = new RunDisplay({
    env: {},
    cwd: '.',
    stdin: Readable.from([]),
    stdout: output,
    stderr: output,
    signal,
  });

  for (const step of ['search', 'search', 'verify', 'search'] as const) {
    const event = { ...events[0], seq: events.length + 1, type: 'step_started', step } as RunEvent;
    events.push(event);
    display.onEvent(event, replay(events));
  }

  expect(shown.split('\n').slice(-5)).toEqual([
    expect.stringMatching(/^Model: /),
    'Trying small edits',
    'Putting a candidate to the proof',
    'Trying small edits',
    '',
  ]);
});
