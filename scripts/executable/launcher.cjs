// The single executable starts here. Grammars, probes and the database are read as files, so it unpacks the package
// once, into a folder named after its version and content, and runs it from there.
const fs = require('node:fs');
const { createRequire } = require('node:module');
const { homedir, tmpdir } = require('node:os');
const { dirname, join, resolve } = require('node:path');
const { getAsset } = require('node:sea');

const START = 'start.cjs';

function unpackInto(folder) {
  const files = require('node:v8').deserialize(require('node:zlib').gunzipSync(getAsset('files')));
  for (const [path, content] of files) {
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
    fs.writeFileSync(join(folder, path), content);
  }
}

/** The folder appears whole or not at all, even if several processes start at once or one is killed. */
function kept() {
  const home = (process.env.PATCHPILOT_HOME?.trim() || '~/.patchpilot').replace(/^~(?=$|[\\/])/, () => homedir());
  const folder = resolve(home, 'program', getAsset('name', 'utf8'));
  const isThere = () => fs.existsSync(join(folder, START));
  if (isThere()) return folder;

  fs.mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  // The home may lie in a repository, whose files these are not.
  fs.writeFileSync(join(dirname(folder), '.gitignore'), '*\n');
  const draft = fs.mkdtempSync(`${folder}.part-`);
  try {
    unpackInto(draft);
    fs.renameSync(draft, folder);
  } catch (error) {
    if (!isThere()) throw error;
  } finally {
    fs.rmSync(draft, { recursive: true, force: true });
  }
  return folder;
}

function temporary() {
  const folder = fs.mkdtempSync(join(tmpdir(), 'patchpilot-program-'));
  process.once('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
  unpackInto(folder);
  return folder;
}

/** A home that cannot be written costs speed, and nothing else. */
function unpacked() {
  try {
    return kept();
  } catch {
    try {
      return temporary();
    } catch ({ message }) {
      fs.writeSync(2, `patchpilot: The program could not be unpacked: ${message}\n`);
      fs.writeSync(2, 'Set PATCHPILOT_HOME to a folder that you own, with 100 MB free.\n');
      process.exit(2);
    }
  }
}

const [flag, script] = process.argv.slice(2);
if (process.env.PATCHPILOT_AS_NODE && flag === '-e') {
  // The bubblewrap sandbox runs its relay with the worker's own Node, and this is all the Node there is.
  require('node:vm').compileFunction(script, ['require'])(require);
} else {
  const start = join(unpacked(), START);
  createRequire(start)(start);
}
