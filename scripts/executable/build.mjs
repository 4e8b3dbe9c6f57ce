// Builds the single executable for this system, after `npm run build`: this Node, with the package inside it.
// Usage: node scripts/executable/build.mjs [FOLDER]
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { serialize } from 'node:v8';
import { gzipSync } from 'node:zlib';
import { inject } from 'postject';

/** Node looks for this text in itself to learn whether it carries a program. */
const FUSE = 'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2';
const { platform, arch, execPath } = process;

function filesUnder(path) {
  if (!fs.statSync(path).isDirectory()) return [[path, fs.readFileSync(path)]];
  return fs
    .readdirSync(path)
    .sort()
    .flatMap((name) => filesUnder(`${path}/${name}`));
}

function nodeLicence() {
  const places = ['LICENSE', '../LICENSE', '../share/doc/nodejs/LICENSE', '../share/doc/nodejs/copyright'];
  const path = places.map((place) => join(dirname(execPath), place)).find(fs.existsSync);
  if (!path) throw new Error(`There is no LICENSE beside ${execPath}. Build with an official release of Node.`);
  return fs.readFileSync(path);
}

function payloadOf({ files, bin }) {
  if (!fs.existsSync(bin.patchpilot)) throw new Error('Run `npm run build` first.');
  const entries = [
    ...['package.json', 'LICENSE', ...files].flatMap(filesUnder),
    ['LICENSE.node', nodeLicence()],
    // The launcher itself can import nothing but Node's own modules.
    ['start.cjs', `import('./${bin.patchpilot}');\n`],
  ];
  return gzipSync(serialize(entries));
}

function blobOf(payload, version, scratch) {
  const [config, output, name, files] = ['config.json', 'blob', 'name', 'files'].map((each) => join(scratch, each));
  fs.writeFileSync(name, `${version}-${createHash('sha256').update(payload).digest('hex').slice(0, 12)}`);
  fs.writeFileSync(files, payload);
  const main = fileURLToPath(new URL('launcher.cjs', import.meta.url));
  fs.writeFileSync(
    config,
    JSON.stringify({ main, output, assets: { name, files }, disableExperimentalSEAWarning: true }),
  );
  execFileSync(execPath, ['--experimental-sea-config', config], { stdio: 'pipe' });
  return fs.readFileSync(output);
}

async function writeExecutable(target, blob) {
  fs.mkdirSync(dirname(target), { recursive: true });
  fs.copyFileSync(execPath, target);
  fs.chmodSync(target, 0o755);
  if (platform === 'darwin') execFileSync('codesign', ['--remove-signature', target]);
  await inject(target, 'NODE_SEA_BLOB', blob, { sentinelFuse: FUSE, machoSegmentName: 'NODE_SEA' });
  // Apple's processors run nothing unsigned. This signature names nobody.
  if (platform === 'darwin') execFileSync('codesign', ['--sign', '-', target]);
}

const manifest = JSON.parse(fs.readFileSync('package.json', 'utf8'));
const fileName = platform === 'win32' ? `patchpilot-windows-${arch}.exe` : `patchpilot-${platform}-${arch}`;
const target = join(process.argv[2] ?? 'release', fileName);
const scratch = fs.mkdtempSync(join(tmpdir(), 'patchpilot-executable-'));
try {
  await writeExecutable(target, blobOf(payloadOf(manifest), manifest.version, scratch));
  process.stdout.write(`${target}\n`);
} finally {
  fs.rmSync(scratch, { recursive: true });
}
