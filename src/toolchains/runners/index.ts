import { jest } from './jest.js';
import { nodeTest } from './node-test.js';
import { pytest } from './pytest.js';
import type { Runner } from './runner.js';

export const RUNNERS: readonly Runner[] = [nodeTest, jest, pytest];
