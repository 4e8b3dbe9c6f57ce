// Uses an installed PatchPilot as a person would, on Linux, macOS or Windows. Needs git, and Python outside Windows.
// Usage: node .ci/smoke.mjs [--all] COMMAND...
// The tests run the source. With --all, this also reaches each bundled library that a plain run does not load.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const inRepository = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const BUG = inRepository('assets/bench/py-bulk-discount');
const TIMEOUT_MS = 300_000;
const isWindows = process.platform === 'win32';
const checksAll = process.argv[2] === '--all';
const [program, ...firstArgs] = process.argv.slice(checksAll ? 3 : 2);

const scratch = mkdtempSync(join(tmpdir(), 'smoke test-'));
const project = join(scratch, 'project');
const OURS = /^PATCHPILOT_|_API_KEY$|^(GH|GITHUB)_TOKEN$|^DATABASE_URL$/;
const baseEnv = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !OURS.test(name))),
  PATCHPILOT_HOME: join(scratch, 'home'),
  NODE_OPTIONS: `--require=${JSON.stringify(inRepository('test/support/loopback-only.cjs'))}`,
};
const optionsWith = (env) => ({ cwd: project, env: { ...baseEnv, ...env }, timeout: TIMEOUT_MS });

async function patchpilot(args, env = {}) {
  const running = promisify(execFile)(program, [...firstArgs, ...args], optionsWith(env));
  running.child.stdin.end();
  const { code = 0, stdout, stderr } = await running.catch((failure) => failure);
  return { code, stdout, output: `${stdout}${stderr}` };
}

/** With CRLF, as Git for Windows checks it out. */
async function checkOut() {
  const git = (...args) => promisify(execFile)('git', args, { cwd: origin });
  const origin = join(scratch, 'origin');
  cpSync(join(BUG, 'repo'), origin, { recursive: true });
  // Where pytest is installed it would be chosen, and takes five times as long.
  mkdirSync(join(origin, '.github'));
  writeFileSync(join(origin, '.github/patchpilot.yml'), 'test: python3 -m unittest\n');
  await git('init');
  await git('add', '.');
  await git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '--message', 'Add the shop');
  await git('clone', '--config', 'core.autocrlf=true', '.', project);
}

/** A server that refuses everything, and notes what it was asked for. */
async function withRefusingServer(use) {
  const paths = [];
  const server = createServer((request, response) => {
    paths.push(request.url);
    response.writeHead(401, { 'content-type': 'application/json', connection: 'close' }).end('{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  await use(`http://127.0.0.1:${server.address().port}`, paths).finally(() => server.close());
}

async function givesItsVersion() {
  const { version } = JSON.parse(readFileSync(inRepository('package.json'), 'utf8'));
  assert.equal((await patchpilot(['--version'])).output.trim(), version);
}

async function mapsTheCode() {
  const { code, stdout, output } = await patchpilot(['map', '--json']);
  assert.equal(code, 0, output);
  assert.match(JSON.stringify(JSON.parse(stdout).files), /discount_percent/);
}

const FIX = ['run', join(BUG, 'issue.md'), '--sandbox', 'local', '--no-llm-repair', '--yes', '--json'];

async function fixesTheBug() {
  const { code, stdout, output } = await patchpilot(FIX);
  assert.equal(code, 0, output);
  assert.equal(JSON.parse(stdout).outcome, 'verified');
  assert.match(readFileSync(join(project, 'pricing.py'), 'utf8'), /if quantity >= least:\r\n/);
}

async function namesASandboxForWindows() {
  const { code, output } = await patchpilot(FIX);
  assert.equal(code, 2, output);
  assert.match(output, /docker sandbox.*WSL/);
}

async function callsEachProvider() {
  for (const provider of ['openai', 'anthropic']) {
    await withRefusingServer(async (url, paths) => {
      const env = { PATCHPILOT_BASE_URL: url, PATCHPILOT_API_KEY: 'not-a-key' };
      const { output } = await patchpilot(
        ['run', 'Prices are wrong', '--sandbox', 'local', '--provider', provider],
        env,
      );
      assert.notEqual(paths.length, 0, output);
    });
  }
}

async function callsDocker() {
  await withRefusingServer(async (url, paths) => {
    const env = { DOCKER_HOST: url.replace('http', 'tcp'), DOCKER_TLS_VERIFY: '' };
    const { output } = await patchpilot(['verify', '--patch', join(BUG, 'fix.patch'), '--sandbox', 'docker'], env);
    assert.deepEqual(paths, ['/info'], output);
  });
}

async function addressOf({ stdout }) {
  const log = [];
  for await (const line of createInterface({ input: stdout })) {
    const url = /"webhookUrl":"([^"]+)"/.exec(line)?.[1];
    if (url) return new URL(url).origin;
    log.push(line);
  }
  assert.fail(`It ended before it listened.\n${log.join('\n')}`);
}

async function servesTheApp() {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const app = {
    APP_ID: '1',
    WEBHOOK_SECRET: 'not-a-secret',
    PATCHPILOT_WEB_TOKEN: 'not-a-token-'.repeat(4),
    PRIVATE_KEY: privateKey.export({ type: 'pkcs1', format: 'pem' }),
  };
  await withRefusingServer(async (url) => {
    const env = {
      ...app,
      GITHUB_API_URL: url,
      HOST: '127.0.0.1',
      PORT: '0',
      PATCHPILOT_CONCURRENCY: '0',
      OTEL_EXPORTER_OTLP_ENDPOINT: url,
    };
    const server = spawn(program, [...firstArgs, 'serve'], {
      ...optionsWith(env),
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const exited = once(server, 'exit');
    try {
      const address = await addressOf(server);
      server.stdout.resume();
      assert.equal((await fetch(`${address}/healthz`)).status, 200);
      assert.equal((await fetch(`${address}/api/github/webhooks`, { method: 'POST', body: '{}' })).ok, false);
      const script = /src="(\/assets\/[^"]+\.js)"/.exec(await (await fetch(address)).text())?.[1];
      assert.equal((await fetch(`${address}${script}`)).status, 200);
    } finally {
      server.kill();
      await exited;
    }
  });
}

// Windows has only the Docker sandbox, and GitHub's Windows runners have no Linux containers.
const checks = [
  givesItsVersion,
  mapsTheCode,
  isWindows ? namesASandboxForWindows : fixesTheBug,
  ...(checksAll ? [callsDocker, servesTheApp] : []),
  ...(checksAll && !isWindows ? [callsEachProvider] : []),
];
try {
  await checkOut();
  for (const check of checks) {
    await check();
    process.stdout.write(`ok  ${check.name}\n`);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}
