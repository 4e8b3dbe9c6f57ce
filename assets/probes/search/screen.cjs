// Tries edits against test files that are programs by themselves, without the package manager and the runner above them.
const { spawnSync } = require('node:child_process');
const { appendFileSync, readFileSync, writeFileSync } = require('node:fs');

const { edits, launch, scripts, seconds, lookahead, patience } = require(`${__dirname}/job.json`);

const CANARY_STATUS = 77;
const deadline = Date.now() + 1000 * seconds;
const isInherited = ([name]) => !/^(PATCHPILOT_|NODE_TEST_CONTEXT$|NODE_V8_COVERAGE$)/.test(name);
const env = Object.fromEntries(Object.entries(launch.env).filter(isInherited));

function run(script, timeout) {
  const started = Date.now();
  const options = { cwd: launch.cwd, env, timeout, stdio: 'ignore', killSignal: 'SIGKILL' };
  const { status, error } = spawnSync(
    launch.program,
    ['--max-old-space-size=1024', ...launch.options, script],
    options,
  );
  return { script, status, isHung: Boolean(error), ms: error ? 0 : Date.now() - started };
}

function withEdit({ path, start, end, to }, use) {
  const original = readFileSync(path);
  writeFileSync(path, Buffer.concat([original.subarray(0, start), Buffer.from(to, 'latin1'), original.subarray(end)]));
  try {
    return use();
  } finally {
    writeFileSync(path, original);
  }
}

const controls = scripts.map((script) => run(script, 3000));
const failing = controls.filter(({ status }) => status !== 0);
const ordered = [...failing, ...controls.filter(({ status }) => status === 0)];
const limitFor = ({ ms }) => patience * (700 + 3 * ms);

/** A test may load a built copy of the file, which only the whole test command brings up to date. */
const isLoadedAsItIs = new Map();
function reachesTests(path) {
  if (!isLoadedAsItIs.has(path)) {
    const end = readFileSync(path).length;
    const canary = { path, start: end, end, to: `\n;process.exit(${CANARY_STATUS});\n` };
    const isSeen = () => failing.some(({ script }) => run(script, 10_000).status === CANARY_STATUS);
    isLoadedAsItIs.set(path, withEdit(canary, isSeen));
  }
  return isLoadedAsItIs.get(path);
}

function outcomeOfTests() {
  for (const control of ordered) {
    const { status, isHung } = run(control.script, limitFor(control));
    if (status !== 0) return isHung ? 'hung' : 'failed';
  }
  return 'passed';
}

let last = edits.length;
for (const [index, edit] of edits.entries()) {
  if (index > last || Date.now() > deadline) break;
  const outcome = reachesTests(edit.path) ? withEdit(edit, outcomeOfTests) : 'undecided';
  appendFileSync(`${__dirname}/results`, `${index} ${outcome}\n`);
  if (outcome === 'passed') last = Math.min(last, index + lookahead);
}
