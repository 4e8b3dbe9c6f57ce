import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { DockerOptions } from 'dockerode';

// dockerode fills in whatever is absent from `process.env`, so nothing is left absent.
const NOTHING = {
  socketPath: undefined,
  host: undefined,
  port: undefined,
  username: undefined,
  ca: undefined,
  cert: undefined,
  key: undefined,
  timeout: undefined,
  protocol: 'http',
} as const;

function usualSocket({ HOME }: NodeJS.ProcessEnv): string {
  if (process.platform === 'win32') return '//./pipe/docker_engine';
  const desktop = HOME && join(HOME, '.docker', 'run', 'docker.sock');
  return desktop && existsSync(desktop) ? desktop : '/var/run/docker.sock';
}

function certificates(folder: string): DockerOptions {
  const read = (name: string) => readFileSync(join(folder, `${name}.pem`));
  return { ca: read('ca'), cert: read('cert'), key: read('key') };
}

/** Where the engine is, by the variables that the `docker` command reads. Throws if they make no sense. */
export function connectionOptions(env: NodeJS.ProcessEnv): DockerOptions {
  const address = env.DOCKER_HOST || 'unix://';
  const socket = /^(?:unix|npipe):\/\/(.*)$/.exec(address);
  if (socket) return { ...NOTHING, socketPath: socket[1] || usualSocket(env) };

  const { protocol, hostname, port, username } = new URL(address.includes('://') ? address : `tcp://${address}`);
  if (!hostname || !/^(tcp|https?|ssh):$/.test(protocol)) {
    throw new Error('DOCKER_HOST is not a unix://, npipe://, tcp:// or ssh:// address');
  }
  const remote = { ...NOTHING, host: hostname };
  if (protocol === 'ssh:') {
    return { ...remote, protocol: 'ssh', port: port || 22, username, sshOptions: { agent: env.SSH_AUTH_SOCK } };
  }
  const isSecure = Boolean(env.DOCKER_TLS_VERIFY) || protocol === 'https:' || port === '2376';
  if (!isSecure) return { ...remote, port: port || 2375 };
  const folder = env.DOCKER_CERT_PATH || join(env.HOME ?? '/', '.docker');
  return { ...remote, protocol: 'https', port: port || 2376, ...certificates(folder) };
}
