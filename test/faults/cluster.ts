import { mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import type { QueueStatus } from '../../src/adapters/store/queue-status.js';
import { appEnvironment } from '../support/app.js';
import { putEmptyDatabaseIn } from '../support/empty-database.js';
import type { GitHub } from '../support/github/index.js';
import { freePort } from '../support/postgres.js';
import { type Launch, ServiceProcess } from './processes.js';

const WORKERS = 3;
const WEB_TOKEN = 'web-token-0123456789abcdef0123456789';

interface ClusterOptions extends Pick<Launch, 'program' | 'onLine' | 'onUnaskedExit'> {
  folder: string;
  github: GitHub;
  /** With a DATABASE_URL, `serve` leaves the runs to three workers. */
  settings: NodeJS.ProcessEnv;
}

export type Cluster = Awaited<ReturnType<typeof planCluster>>;

/** The processes of one service, none of them started. They share a temporary folder that nothing else uses. */
export async function planCluster({ folder, github, settings, ...launch }: ClusterOptions) {
  const { PATH, HOME, DOCKER_HOST } = process.env;
  const TMPDIR = join(folder, 'tmp');
  const PORT = String(await freePort());
  await mkdir(TMPDIR);
  if (!settings.DATABASE_URL) await putEmptyDatabaseIn(join(folder, 'serve'));
  github.deliverTo(`http://127.0.0.1:${PORT}/api/github/webhooks`);

  const shared = { PATH, HOME, DOCKER_HOST, TMPDIR, PORT, PATCHPILOT_WEB_TOKEN: WEB_TOKEN, ...settings };
  const plan = (command: Launch['command'], home: string, own = {}) =>
    new ServiceProcess({
      ...launch,
      command,
      cwd: folder,
      env: { ...appEnvironment(github, join(folder, home)), ...shared, ...own },
    });
  const workers = Array.from({ length: settings.DATABASE_URL ? WORKERS : 0 }, (_, index) =>
    plan('worker', `worker-${index}`),
  );
  const serve = plan('serve', 'serve', workers.length > 0 && { PATCHPILOT_CONCURRENCY: '0' });
  const processes = [serve, ...workers];

  async function inDocker(...list: string[]): Promise<string[]> {
    if (settings.PATCHPILOT_SANDBOX !== 'docker') return [];
    const found = [];
    for (const pid of processes.flatMap(({ pids }) => pids)) {
      found.push(...(await execa('docker', [...list, `--filter=label=patchpilot.pid=${pid}`], { lines: true })).stdout);
    }
    return found;
  }

  return {
    serve,
    processes,
    async status(): Promise<QueueStatus> {
      const reply = await fetch(`http://127.0.0.1:${PORT}/api/queue`, {
        headers: { authorization: `Bearer ${WEB_TOKEN}` },
      });
      return (await reply.json()) as QueueStatus;
    },
    /** Folders, containers and images of runs. */
    leftovers: async () => [
      ...(await readdir(TMPDIR)),
      ...(await inDocker('ps', '--all', '--format={{.Names}}')),
      ...(await inDocker('images', '--format={{.Repository}}:{{.Tag}}')),
    ],
  };
}
