// Preloaded into every Node process. In jest's own, it adds a reporter to the arguments and turns --bail off.
const { isOn, claim, reportFor, mainScript, chosenFiles } = require('./report.cjs');

function withoutBail(args) {
  const isBail = (arg) => /^(-b|--(no-)?bail)(=|$)/.test(arg);
  const isValueOfBail = (arg, index) => /^(\d+|true|false)$/.test(arg) && isBail(args[index - 1]);
  return args.filter((arg, index) => !isBail(arg) && !isValueOfBail(arg, index));
}

if (isOn() && /\/jest(-cli)?\/bin\/jest\.js$/.test(mainScript())) {
  claim();
  reportFor('jest')({ type: 'launch' });

  // Ours go last among the options, because --reporters takes every plain word after it.
  const end = process.argv.includes('--') ? process.argv.indexOf('--') : process.argv.length;
  const options = withoutBail(process.argv.slice(2, end));
  if (!options.some((option) => /^--reporters(=|$)/.test(option))) options.push('--reporters=default');
  const patterns = (chosenFiles() || []).map((file) => `${file.replace(/[^\w/-]/g, '.')}$`);
  process.argv.splice(2, end - 2, ...patterns, ...options, `--reporters=${__dirname}/jest-reporter.cjs`, '--no-bail');
}
