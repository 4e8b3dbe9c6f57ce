// In jest's own process: adds a reporter to the arguments, turns --bail off, and leaves out files that are not wanted.
const { claim, reportFor, chosenFiles, onLoad } = require('../report.cjs');

function withoutBail(args) {
  const isBail = (arg) => /^(-b|--(no-)?bail)(=|$)/.test(arg);
  const isValueOfBail = (arg, index) => /^(\d+|true|false)$/.test(arg) && isBail(args[index - 1]);
  return args.filter((arg, index) => !isBail(arg) && !isValueOfBail(arg, index));
}

/** A pattern among the arguments would add to those of the script, and so run a file with another step's settings. */
function narrow(Runner, chosen) {
  const { runTests } = Runner.prototype;
  Runner.prototype.runTests = function (all, ...rest) {
    const tests = all.filter(({ path }) => chosen.has(path));
    const options = rest.pop();
    return runTests.call(this, tests, ...rest, { ...options, serial: options.serial || tests.length <= 1 });
  };
}

claim();
reportFor('jest')({ type: 'launch' });

// Ours go last among the options, because --reporters takes every plain word after it.
const end = process.argv.includes('--') ? process.argv.indexOf('--') : process.argv.length;
const options = withoutBail(process.argv.slice(2, end));
if (!options.some((option) => /^--reporters(=|$)/.test(option))) options.push('--reporters=default');
process.argv.splice(2, end - 2, ...options, `--reporters=${__dirname}/jest-reporter.cjs`, '--no-bail');

const chosen = chosenFiles();
if (chosen) {
  onLoad({
    after(file, { exports }) {
      if (file.endsWith('/jest-runner/build/index.js')) narrow(exports.default || exports, new Set(chosen));
    },
  });
}
