// npm takes longer to start than a small suite takes to run, and stories of the engine run `npm test` thousands of
// times. They get a stand-in. The toolchains' tests, the `.real` files and containers use npm itself.
import { delimiter, dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from '@jest/globals';

const USES_STAND_IN = /\/test\/(cli|engine|faults|stories|verify)\/(?!.*\.real\.test)/;

if (USES_STAND_IN.test(expect.getState().testPath ?? '')) {
  process.env.PATH = [dirname(fileURLToPath(import.meta.url)), process.env.PATH].join(delimiter);
}
