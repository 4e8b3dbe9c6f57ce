import { expect, it } from '@jest/globals';
import type { Edit } from '../../../src/repair/search/edits.js';
import type { Outcome, Screen } from '../../../src/repair/search/screens/screen.js';
import { sift } from '../../../src/repair/search/sift.js';

const source = { language: { family: 'python' } };
const EDITS = Array.from({ length: 20 }, (_, start) => ({ source, start }) as Edit);

/** Notes the places of the edits that it tries, of which it gets to `most` in one run. */
function screenOf(outcomeAt: (place: number, patience: number) => Outcome, most = 1) {
  const seen: number[] = [];
  const screen: Screen = {
    batchSize: 10,
    lookahead: 2,
    async run(edits, patience) {
      const reached = edits.slice(0, most);
      seen.push(...reached.map(({ start }) => start));
      return new Map(reached.map((edit) => [edit, outcomeAt(edit.start, patience)]));
    },
  };
  return { screen, seen };
}

async function survivorsOf(screens: Screen[], hasTime = () => true) {
  return (await sift(EDITS, screens, hasTime)).survivors.map(({ start }) => start);
}

it('takes up a run that was cut short, and looks a little past the first edit that passes', async () => {
  const { screen, seen } = screenOf((place) => ([3, 5, 6].includes(place) ? 'passed' : 'failed'));

  expect(await survivorsOf([screen])).toEqual([3, 5]);
  expect(seen).toEqual([0, 1, 2, 3, 4, 5]);
});

it('gives a slower screen only the undecided edits that are likelier than a survivor', async () => {
  const quick = screenOf((place) => (place === 4 ? 'passed' : place % 2 ? 'undecided' : 'failed'), 10);
  const slow = screenOf(() => 'failed');

  await survivorsOf([quick.screen, slow.screen]);

  expect(slow.seen).toEqual([1, 3]);
});

it('gives an edit that seemed to hang more time when nothing else passes', async () => {
  const { screen } = screenOf((place, patience) => (place !== 7 ? 'failed' : patience > 1 ? 'passed' : 'hung'));

  expect(await survivorsOf([screen])).toEqual([7]);
});

it('stops when its time is up', async () => {
  const { screen, seen } = screenOf((place) => (place === 9 ? 'passed' : 'failed'));

  expect(await survivorsOf([screen], () => seen.length < 3)).toEqual([]);
  expect(seen).toHaveLength(3);
});
