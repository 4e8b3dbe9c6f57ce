// Prints the totals in jest's JSON result. Fails unless there were tests, and every one of them ran and passed.
import { existsSync, readFileSync } from 'node:fs';

const [file] = process.argv.slice(2);
if (!existsSync(file)) {
  process.stderr.write('jest ended before it had a result.\n');
  process.exit(1);
}

const result = JSON.parse(readFileSync(file, 'utf8'));
const passed = result.numPassedTests;
// A file that cannot be loaded has no tests to count, so it counts as one failure.
const failed = result.numFailedTests + result.numRuntimeErrorTestSuites;
const skipped = result.testResults
  .flatMap(({ assertionResults }) => assertionResults)
  .filter(({ status }) => status !== 'passed' && status !== 'failed');

for (const { fullName } of skipped) process.stdout.write(`Skipped, which is not allowed here: ${fullName}\n`);
process.stdout.write(`${passed} passed, ${failed} failed${skipped.length > 0 ? `, ${skipped.length} skipped` : ''}\n`);
process.exitCode = result.success && passed > 0 && failed === 0 && skipped.length === 0 ? 0 : 1;
