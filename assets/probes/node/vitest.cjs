// In vitest's main process: adds a reporter to the arguments.
const { claim } = require('../report.cjs');

claim();

if (!['bench', 'list', 'init'].includes(process.argv[2])) {
  const end = process.argv.includes('--') ? process.argv.indexOf('--') : process.argv.length;
  const hasReporter = process.argv.some((arg) => /^--reporter(=|$)/.test(arg));
  const reporters = [...(hasReporter ? [] : ['default']), `${__dirname}/vitest-reporter.cjs`];
  process.argv.splice(end, 0, ...reporters.map((reporter) => `--reporter=${reporter}`));
}
