// Preloaded while the search traces the tests. Marked source calls it, so it works under any runner and compiler.
const { appendFileSync } = require('node:fs');

const { stringify } = JSON;
const launch = stringify({
  program: process.execPath,
  options: process.execArgv,
  script: process.argv[1] ?? '',
  cwd: process.cwd(),
  env: process.env,
});
const file = `${__dirname}/marks-${process.pid}`;
const seen = new Set();

process.patchpilotMark = (mark) => {
  if (seen.has(mark)) return;
  // At once, so that a hang or a crash loses nothing.
  appendFileSync(file, seen.size === 0 ? `${launch}\n${mark}\n` : `${mark}\n`);
  seen.add(mark);
};
