import { spawnSync } from 'node:child_process';
import './loopback-only.cjs';
import { postgresPrograms } from './postgres-programs.mjs';
import { registryHosts } from './registries.mjs';

const succeeds = (file, ...args) => spawnSync(file, args, { stdio: 'ignore', timeout: 20_000 }).status === 0;

/** For each need, shell commands that must all succeed. */
const TOOLS = {
  services: ['test -n "$DOCKER_HOST"', 'docker image inspect "$PATCHPILOT_TEST_SERVICES_IMAGE"'],
  bubblewrap: ['bwrap --unshare-all --ro-bind / / true'],
  chromium: ['command -v chromium'],
  curl: ['command -v curl'],
  llama: ['test -x "$PATCHPILOT_TEST_LLAMA_SERVER"', 'test -s "$PATCHPILOT_TEST_LLAMA_MODEL"'],
  pytest: ['python3 -m pytest --version'],
  pty: ['python3 -c "import pty"'],
  go: ['command -v go'],
  cargo: ['command -v cargo'],
  maven: ['command -v mvn', 'command -v javac'],
  gradle: ['command -v gradle'],
  cmake: ['command -v cmake', 'command -v make', 'command -v g++'],
  ruby: ['command -v bundle', 'command -v rake', 'command -v rspec'],
  php: ['command -v composer', 'command -v phpunit'],
};

function whyNot(commands) {
  const failing = commands.find((command) => !succeeds('sh', '-c', command));
  return failing && `\`${failing}\` fails`;
}

function whyNoDocker({ DOCKER_HOST, PATCHPILOT_TEST_IMAGE }) {
  if (!DOCKER_HOST || !PATCHPILOT_TEST_IMAGE) return 'set DOCKER_HOST and PATCHPILOT_TEST_IMAGE (docs/development.md)';
  return succeeds('docker', 'image', 'inspect', PATCHPILOT_TEST_IMAGE)
    ? undefined
    : `the engine at DOCKER_HOST does not answer, or lacks ${PATCHPILOT_TEST_IMAGE}`;
}

function whyNoRegistries(runsSlowFiles) {
  if (!runsSlowFiles) return 'only `npm run test:all` installs packages';
  process.env.PATCHPILOT_TEST_REGISTRIES = registryHosts();
  return process.env.PATCHPILOT_TEST_REGISTRIES ? undefined : 'no package manager here names a registry';
}

/** Finds out once what this machine lacks; `needs.ts` skips by it. */
export default function globalSetup(_, { testPathIgnorePatterns }) {
  const missing = Object.entries({
    docker: whyNoDocker(process.env),
    ...Object.fromEntries(Object.entries(TOOLS).map(([need, commands]) => [need, whyNot(commands)])),
    registries: whyNoRegistries(testPathIgnorePatterns.length === 0),
    postgres: postgresPrograms() ? undefined : "install PostgreSQL's server, so that there is an `initdb`",
    openapi: process.env.GITHUB_OPENAPI ? undefined : "set GITHUB_OPENAPI to GitHub's api.github.com.json",
    time: testPathIgnorePatterns.length > 0 && '`npm run test:all` adds the slow files',
  }).filter(([, reason]) => reason);
  process.env.PATCHPILOT_TEST_MISSING = JSON.stringify(Object.fromEntries(missing));

  const lines = missing.map(([need, reason]) => `  ${need}: ${reason}\n`).join('');
  if (lines && process.env.PATCHPILOT_TEST_NO_SKIPS)
    throw new Error(`No test may skip, but this is missing:\n${lines}`);
  if (lines) process.stderr.write(`\nSkipping the tests that need:\n${lines}\n`);
}
