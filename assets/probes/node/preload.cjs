// Preloaded into every Node process. It loads a runner's probe only once the process turns out to be that runner.
// biome-ignore lint/style/useNodejsImportProtocol: the process may be of any version.
const { existsSync } = require('fs');
const { isOn, claim, mainScript, onLoad } = require('../report.cjs');

const JEST = /\/(jest(-cli)?\/bin\/jest|(react-scripts|@craco\/craco(\/dist)?)\/scripts\/test)\.js$/;
const VITEST = /\/node_modules\/vitest\/(vitest\.mjs|dist\/cli\.js)$/;
const AVA = /\/node_modules\/ava\/(entrypoints\/)?cli\.m?js$/;
/** These have no probe, and a runner that their tests start must not be taken for the suite. */
const OTHER_RUNNER = /\/node_modules\/(tap|jasmine|uvu)\//;

function recognise(script) {
  if (JEST.test(script)) require('./jest.cjs');
  else if (VITEST.test(script)) require('./vitest.cjs');
  else if (AVA.test(script)) require('./ava.cjs')(script);
  else if (OTHER_RUNNER.test(script)) claim();
}

const marks = `${process.env.PATCHPILOT_SEARCH}/marks.cjs`;
if (process.env.PATCHPILOT_SEARCH && existsSync(marks)) require(marks);

if (isOn()) recognise(mainScript());
if (isOn()) {
  onLoad({
    before(file, { id }) {
      if (!isOn() || id !== '.') return;
      // Older versions of nyc start a script of their own, which then makes the runner the main module.
      recognise(file);
      // tape 4 leaves loading the library to the first test file, which may fail before it does.
      if (file.endsWith('/node_modules/tape/bin/tape')) require(file.replace(/bin\/tape$/, 'lib/results.js'));
    },
    // These two are libraries as much as programs, and any script may start them.
    after(file, { exports }) {
      if (isOn() && /\/node_modules\/mocha\/lib\/mocha\.c?js$/.test(file)) require('./mocha.cjs')(exports);
      if (isOn() && file.endsWith('/node_modules/tape/lib/results.js')) require('./tape.cjs')(exports);
    },
  });
}
