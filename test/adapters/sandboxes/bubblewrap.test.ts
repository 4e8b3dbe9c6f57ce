import { randomInt } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { chmod, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { afterEach, expect, it } from '@jest/globals';
import { bubblewrapSandboxes } from '../../../src/adapters/sandboxes/bubblewrap.js';
import type { Snapshot } from '../../../src/core/ports/sandbox.js';
import { blueprintOf } from '../../support/blueprint.js';
import { describeNeeding } from '../../support/needs.js';
import { testSandboxOptions } from '../../support/sandboxes.js';
import { folderOf, type TestFile, treeOf } from '../../support/trees.js';
import { until } from '../../support/until.js';
import { startWorker } from './processes.js';

type Options = Partial<Parameters<typeof bubblewrapSandboxes>[0]>;

const LIMIT = { timeoutMs: 120_000 };
const SYSTEM_PATH = '/usr/bin:/bin';
const snapshots: Snapshot[] = [];
afterEach(() => Promise.all(snapshots.splice(0).map((snapshot) => snapshot.dispose())));

const providerWith = (options: Options) =>
  bubblewrapSandboxes({ ...testSandboxOptions(), limits: { memoryMb: 256, cpus: 1, processes: 32 }, ...options });

async function open(options: Options = {}) {
  const blueprint = blueprintOf(await treeOf({ 'a.txt': '' }));
  const snapshot = await providerWith(options).snapshot(blueprint, new AbortController().signal);
  snapshots.push(snapshot);
  const sandbox = await snapshot.open();
  return { ...sandbox, run: async (command: string) => (await sandbox.exec(command, LIMIT)).output };
}

const script = (body: string): TestFile => ({ mode: '100755', content: `#!/bin/sh\n${body}\n` });

/** A command whose process can be recognised from outside. */
const newSleeper = () => `sleep 900.${randomInt(1e9)}`;
function isRunning(sleeper: string): boolean {
  return readdirSync('/proc').some((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8') === `${sleeper.replace(' ', '\0')}\0`;
    } catch {
      return false;
    }
  });
}

it('says what to install where there is no bwrap', async () => {
  await expect(providerWith({ env: { PATH: await folderOf({}) } }).check()).rejects.toMatchObject({
    code: 'sandbox_unavailable',
    remedy: expect.stringContaining('Install the bubblewrap package'),
  });
});

describeNeeding('bubblewrap', 'the bubblewrap sandbox', () => {
  it('warns of the limits that do not hold', async () => {
    expect(await providerWith({}).check()).toContainEqual(expect.stringContaining('for each process'));
  });

  it("takes bwrap's own failure for no command's, and passes on its words", async () => {
    const PATH = await folderOf({ bwrap: script('echo "bwrap: No permissions to create new namespace" >&2; exit 1') });
    await expect(providerWith({ env: { PATH } }).check()).rejects.toMatchObject({
      code: 'sandbox_unavailable',
      message: expect.stringContaining('No permissions'),
      remedy: expect.stringContaining('user namespaces'),
    });
    await expect((await open({ env: { PATH } })).run('true')).rejects.toMatchObject({ code: 'sandbox_lost' });
  });

  it('runs commands with no privileges, at fixed paths, within the limits', async () => {
    const { run } = await open();
    expect(await run('id -un; pwd; echo ~; grep -E "^(CapEff|CapBnd|NoNewPrivs)" /proc/self/status | cut -f2')).toBe(
      'patchpilot\n/workspace\n/patchpilot/home\n0000000000000000\n0000000000000000\n1\n',
    );
    expect(await run('for path in / /usr/bin /etc /dev /patchpilot; do test -w $path && echo $path; done')).toBe('');
    expect(await run('nproc; ulimit -d; grep processes /proc/self/limits')).toMatch(
      /^1\n262144\nMax processes +32 +32/,
    );
  });

  it('has a /tmp of its own, which lasts', async () => {
    const [first, second] = [await open({ env: { PATH: SYSTEM_PATH } }), await open({ env: { PATH: SYSTEM_PATH } })];
    await first.run('touch /tmp/mine');
    expect([await first.run('ls /tmp'), await second.run('ls /tmp')]).toEqual(['mine\n', '']);
  });

  it("shows the user's toolchains, read-only, and nothing else of theirs", async () => {
    const tools = {
      '.cargo/bin/from-cargo': script('cat "$RUSTUP_HOME/version"'),
      '.rustup/version': 'rust\n',
      '.nvm/versions/node/v1/bin/from-nvm': script('cat "$(dirname "$0")/../lib/version"'),
      '.nvm/versions/node/v1/lib/version': 'node\n',
      '.local/bin/linked': { mode: '120000', content: '../share/apps/one/bin/linked' } as const,
      '.local/share/apps/one/bin/linked': script('echo linked'),
      'project/bin/own': script('echo own'),
      'project/node_modules/answer': 'module\n',
    };
    const secrets = [
      ['.npmrc', '.ssh/id', '.cargo/credentials.toml', '.nvm/versions/node/v1/etc/npmrc', '.local/share/keyrings/x'],
      ['project/.env', 'project/config/master.key', '.rustup/state/database', '.rustup/engine.sock'],
    ].flat();
    const HOME = await folderOf({ ...tools, ...Object.fromEntries(secrets.map((path) => [path, 'canary'])) });
    const folders = ['.cargo/bin', '.nvm/versions/node/v1/bin', '.local/bin', 'project/bin', '', '..'];
    const env = {
      HOME,
      PATH: [...folders.map((folder) => join(HOME, folder)), '/', SYSTEM_PATH].join(':'),
      PATCHPILOT_HOME: join(HOME, '.rustup/state'),
      DOCKER_HOST: `unix://${HOME}/.rustup/engine.sock`,
    };
    await chmod(join(HOME, '.cargo/bin'), 0o777);
    const { run } = await open({ env, dependenciesFrom: join(HOME, 'project') });

    expect(await run('from-cargo; from-nvm; linked; own; cat ../node_modules/answer')).toBe(
      'rust\nnode\nlinked\nown\nmodule\n',
    );
    expect(await run(`grep -rl canary '${HOME}'`)).toBe('');
    expect(await run(`touch '${HOME}/.cargo/bin/new'`)).toContain('Read-only');
    expect((await run('ls /etc /etc/ssl')).split('\n')).not.toContainEqual(
      expect.stringMatching(/^(shadow|ssh|private)$/),
    );
  });

  it('follows no link that a command left where a tool is mounted', async () => {
    const HOME = await folderOf({ 'tools/bin/tool': script('echo ran') });
    const { run, workspace } = await open({ env: { HOME, PATH: `${HOME}/tools/bin:${SYSTEM_PATH}` } });
    const top = HOME.split('/').slice(0, 3).join('/');
    await run(`mv '${top}' /tmp/moved && ln -s ../workspace '${top}'`);
    expect(await run('tool; ls')).toBe('ran\na.txt\n');
    expect(await workspace.read('a.txt', 0)).not.toBeNull();
  });

  it("keeps a command's variables from bwrap itself", async () => {
    const { exec } = await open();
    const { output } = await exec('true', { ...LIMIT, env: { LD_SHOW_AUXV: '1' } });
    expect(output).toMatch(/AT_EXECFN: +\/bin\/sh/);
    expect(output).not.toContain('bwrap');
  });

  it.each([
    ['ends', '', LIMIT.timeoutMs],
    ['is stopped', '; wait', 1000],
  ])('has no process left, even in another session, once a command %s', async (_title, rest, timeoutMs) => {
    const { exec } = await open();
    const sleeper = newSleeper();
    await exec(`setsid ${sleeper} & sleep 0.2${rest}`, { timeoutMs });
    expect(isRunning(sleeper)).toBe(false);
  });

  it('removes folders that a command locked, without being root', async () => {
    const { exited, temporary } = await startWorker(
      'bubblewrap',
      'mkdir -p out/in; touch out/in/x; chmod 0 out/in; chmod 500 out .',
    );
    expect(await exited).toBe(0);
    expect((await readdir(temporary)).filter((name) => name.startsWith('patchpilot'))).toEqual([]);
  });

  it.each([true, false])(
    'ends the running command when its worker is killed (unprivileged: %s)',
    async (isUnprivileged) => {
      const sleeper = newSleeper();
      const { child } = await startWorker('bubblewrap', `setsid ${sleeper} & wait`, { isUnprivileged });
      await until(() => isRunning(sleeper));
      child.kill('SIGKILL');
      await until(() => !isRunning(sleeper));
    },
  );
});
