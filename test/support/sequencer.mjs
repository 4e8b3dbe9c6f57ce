import TestSequencer from '@jest/test-sequencer';
import { SLOW } from '../../jest.config.js';

const IS_SLOW = new RegExp(`/test/(stories/|cli/bin|${SLOW.join('|')})`);

/**
 * Jest goes by size where it has no times, so a short file that takes minutes would end the run alone. Here slow files
 * go first. Those with real tools mostly wait for downloads, so they take turns with those that keep a core busy.
 */
export default class SlowFirst extends TestSequencer {
  sort(tests) {
    const sorted = super.sort(tests);
    if (sorted.some(({ duration }) => duration !== undefined)) return sorted;
    const real = sorted.filter(({ path }) => path.includes('.real.test.'));
    const busy = sorted.filter((test) => IS_SLOW.test(test.path) && !real.includes(test));
    const inTurns = sorted.flatMap((_, index) => [real[index], busy[index]]).filter(Boolean);
    return [...new Set([...inTurns, ...sorted])];
  }
}
