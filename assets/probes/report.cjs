// biome-ignore-all lint/style/useNodejsImportProtocol: every Node process loads this, however old its version.
const fs = require('fs');
const Module = require('module');

const MAX_TEXT_LENGTH = 16000;

const folder = process.env.PATCHPILOT_PROBES;
const shims = `${folder}/bin`;
// Taken now, because tests replace these with fakes.
const { openSync, writeSync } = fs;
const { stringify } = JSON;
const startedAt = Date.now();

const isOn = () => Boolean(process.env.PATCHPILOT_PROBES);
const pathWithoutShims = () => (process.env.PATH || '').split(':').filter((entry) => entry !== shims);

// The shim took itself off PATH, but this process may be npm, about to run a script that needs it.
if (isOn() && process.env.PATH) process.env.PATH = [shims, ...pathWithoutShims()].join(':');

/** Says that tests run in this process, so that a runner started from here is a test's own business. */
function claim() {
  delete process.env.PATCHPILOT_PROBES;
  process.env.PATH = pathWithoutShims().join(':');
}

/** Returns a function that adds a record to this process's report at once, so that a hang or a kill loses nothing. */
function reportFor(runner) {
  let descriptor;
  return (record) => {
    try {
      descriptor = descriptor || openSync(`${folder}/reports/${runner}.${startedAt}.${process.pid}.jsonl`, 'a');
      writeSync(descriptor, `${stringify(record)}\n`);
    } catch (_error) {
      // A probe must never fail a test. Results that are not reported count as missing.
    }
  };
}

function shorten(text) {
  const half = MAX_TEXT_LENGTH / 2;
  return text.length > MAX_TEXT_LENGTH ? `${text.slice(0, half)}\n...\n${text.slice(-half)}` : text;
}

/** The real paths of the only test files that are wanted; `null` if all are. */
function chosenFiles() {
  if (!fs.existsSync(`${folder}/only`)) return null;
  return fs.readFileSync(`${folder}/only`, 'utf8').split('\n');
}

/** The real path of the script that Node was asked to run. */
function mainScript() {
  try {
    return require.resolve(process.argv[1]);
  } catch (_error) {
    return process.argv[1] || '';
  }
}

/** Tells of each CommonJS module, with its file, before and after its code runs. */
function onLoad({ before = () => {}, after }) {
  const { load } = Module.prototype;
  Module.prototype.load = function (file, ...rest) {
    before(file, this);
    const result = load.call(this, file, ...rest);
    after(file, this);
    return result;
  };
}

module.exports = { isOn, claim, reportFor, shorten, mainScript, chosenFiles, onLoad };
