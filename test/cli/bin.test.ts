import { type ChildProcess, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { afterEach, expect, it } from '@jest/globals';
import Docker from 'dockerode';
import { connectionOptions } from '../../src/adapters/sandboxes/docker/connection.js';
import { repositoryOf, stateOfDisk, writeFiles } from '../adapters/git/real-git.js';
import { describeNeeding, TEST_IMAGE } from '../support/needs.js';
import { call, calls, type Turn } from '../support/scripted-model.js';
import { folderOf } from '../support/trees.js';
import { until } from '../support/until.js';
import { modelPlaying } from './command-line.js';
import { fixesSum, SUM, writesTest } from './sum.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const COMMAND = ['--import', 'tsx', '--require', './test/support/loopback-only.cjs', 'src/cli/bin.ts'];
const NOTHING = { containers: 0, images: 0, temporary: 0 };

/** Every secret starts with this, so that one search finds any of them. */
const CANARY = `canary${randomBytes(12).toString('hex')}`;
/** What is sure to show in base64, wherever in a text the canary stands. */
const inBase64 = (offset: number) => btoa(' '.repeat(offset) + CANARY).slice(4, -4);
const FORMS = [CANARY, ...[0, 1, 2].map(inBase64)];

const runs = (command: string) => calls(call('run_command', { command }));

describeNeeding('docker', 'the real command, with real containers', () => {
  const children: ChildProcess[] = [];
  // Each must have ended before its folders are removed.
  afterEach(() => Promise.all(children.splice(0).map((child) => child.kill('SIGTERM') && once(child, 'exit'))));

  const start = (...turns: Turn[]) => startWith(`image: ${TEST_IMAGE}\ntest: sh test/run.sh\n`, turns);

  async function startWith(config: string, turns: Turn[]) {
    const { env, requests } = await modelPlaying(...turns);
    const folder = await repositoryOf({ ...SUM, '.github/patchpilot.yml': config });
    writeFiles(folder, { '.env': `ANTHROPIC_API_KEY=${CANARY}-in-a-file\n` });
    const [TMPDIR, home] = await Promise.all([folderOf({}), folderOf({})]);
    const keepsNothing = { PATCHPILOT_HOME: home, PATCHPILOT_CACHE_MB: '0' };
    const { PATH, DOCKER_HOST } = process.env;
    const secrets = { PATCHPILOT_API_KEY: `${CANARY}-key`, GITHUB_TOKEN: `${CANARY}-token` };
    const args = ['run', '`sum.sh 2 3` is wrong', '--repo', folder, '--json'];
    const child = spawn(process.execPath, [...COMMAND, ...args], {
      cwd: ROOT,
      // The sandbox is named so that no .env in this checkout can choose another.
      env: { PATH, DOCKER_HOST, TMPDIR, PATCHPILOT_SANDBOX: 'docker', ...keepsNothing, ...env, ...secrets },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    children.push(child);
    const ended = Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]).then(
      ([[status], stdout, stderr]) => ({ status, json: JSON.parse(stdout), stderr }),
    );

    const docker = new Docker(connectionOptions(process.env));
    const filters = { label: [`patchpilot.pid=${child.pid}`] };
    const containers = () => docker.listContainers({ all: true, filters });
    const holdings = async () => ({
      containers: (await containers()).length,
      images: (await docker.listImages()).filter(({ Labels }) => JSON.stringify(Labels ?? {}).includes(home)).length,
      // The loader keeps its own cache there.
      temporary: readdirSync(TMPDIR).filter((name) => !name.startsWith('tsx-')).length,
    });
    const details = async () => Promise.all((await containers()).map(({ Id }) => docker.getContainer(Id).inspect()));
    const isRunning = async (command: string) => {
      const tables = (await containers()).map(({ Id }) => docker.getContainer(Id).top().catch(String));
      return JSON.stringify(await Promise.all(tables)).includes(command);
    };
    return { child, ended, requests, holdings, details, isRunning };
  }

  it('gives the agent no network, no root and no secret, and leaves nothing after a success', async () => {
    // Each form is spelt in two parts, so that the search does not find its own command.
    const halves = FORMS.map((form) => `${form.slice(0, 9)} ${form.slice(9)}`).join(' ');
    const search = [
      `printf '%s%s\\n' ${halves} > /tmp/forms`,
      'env > /tmp/seen; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline >> /tmp/seen 2>/dev/null',
      'find / -xdev -type f -readable -print0 2>/dev/null | LC_ALL=C xargs -0 grep -lsFf /tmp/forms',
      'grep -rlsFf /tmp/forms -D skip /etc/hosts /etc/hostname /etc/resolv.conf /dev/shm /run; true',
    ].join('\n');
    let details: Docker.ContainerInspectInfo[] = [];
    const run = await start(
      calls(
        call('run_command', { command: 'ls /sys/class/net' }),
        call('run_command', { command: "id -u; grep -E '^(CapEff|NoNewPrivs)' /proc/self/status" }),
        call('run_command', { command: search }),
      ),
      async () => {
        details = await run.details();
        return writesTest;
      },
      fixesSum,
    );

    const { status, json, stderr } = await run.ended;

    expect({ status, json, stderr }).toMatchObject({ status: 0, json: { outcome: 'verified' } });
    const [interfaces, user, filesWithSecrets] = (run.requests[1]?.messages ?? [])
      .filter(({ role }) => role === 'tool')
      .map((message) => message.text.replace('\n[exit status 0]', ''));
    expect(interfaces).toBe('lo');
    expect(user).toMatch(/^[1-9]\d*\nCapEff:\s+0+\nNoNewPrivs:\s+1$/);
    // The list of forms is the one place that has them, which shows that the search works.
    expect(filesWithSecrets).toBe('/tmp/forms');
    // An engine without a bridge has no network to give, whatever is asked of it.
    expect(details[0]).toMatchObject({ HostConfig: { NetworkMode: 'none' }, Mounts: [] });
    expect(run.requests[0]?.headers.authorization).toContain(CANARY);
    expect(JSON.stringify([details, json, stderr, stateOfDisk(json.trace)])).not.toContain(CANARY);
    expect(await run.holdings()).toEqual(NOTHING);
  });

  it('leaves nothing after a failure', async () => {
    const run = await start(runs('mkdir out && touch out/x && chmod 500 out'), { status: 401 });

    expect(await run.ended).toMatchObject({ status: 1, json: { outcome: 'error', usage: { calls: 1 } } });
    expect(await run.holdings()).toEqual(NOTHING);
  });

  it('gives the agent and the proof the image that the repository names', async () => {
    const docker = new Docker(connectionOptions(process.env));
    const [, marked] = await docker.run(TEST_IMAGE, ['sh', '-c', 'echo here > /marker'], new PassThrough(), {});
    const { Id } = await marked.commit().finally(() => marked.remove());
    try {
      const config = `image: ${Id}\ntest: cat /marker && sh test/run.sh\n`;
      const run = await startWith(config, [runs('cat /marker'), writesTest, fixesSum]);

      expect(await run.ended).toMatchObject({ json: { outcome: 'verified' } });
      expect(run.requests[1]?.messages.at(-1)?.text).toBe('here\n[exit status 0]');
    } finally {
      await docker.getImage(Id).remove({ force: true });
    }
  });

  it.each(['SIGINT', 'SIGTERM'] as const)('leaves nothing after %s in the middle of a command', async (signal) => {
    const run = await start(runs('sleep 601'));
    await until(() => run.isRunning('sleep 601'));
    expect(Object.values(await run.holdings())).not.toContain(0);

    run.child.kill(signal);

    expect(await run.ended).toMatchObject({ status: 130, json: { outcome: 'cancelled' } });
    expect(await run.holdings()).toEqual(NOTHING);
  });
});
