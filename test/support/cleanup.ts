import { afterAll, afterEach } from '@jest/globals';

export type Cleanup = () => unknown;

/** Last in, first out, so that a server has stopped before its folder is removed. */
async function runAll(cleanups: Cleanup[]): Promise<void> {
  const failures: unknown[] = [];
  for (const cleanup of cleanups.splice(0).reverse()) {
    try {
      await cleanup();
    } catch (error) {
      failures.push(error);
    }
  }
  if (failures.length > 0) throw failures[0];
}

const ofTest: Cleanup[] = [];
const ofFile: Cleanup[] = [];
afterEach(() => runAll(ofTest));
afterAll(() => runAll(ofFile));

export const whenTestEnds = (cleanup: Cleanup) => void ofTest.push(cleanup);
export const whenFileEnds = (cleanup: Cleanup) => void ofFile.push(cleanup);
