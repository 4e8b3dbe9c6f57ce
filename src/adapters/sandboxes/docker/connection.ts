import { existsSync, readFileSync } from 'node:fs';
import { Agent } from 'node:https';
import { join } from 'node:path';
import type { DockerOptions } from 'dockerode';
import { inHome } from '../../network/operator/config.js';
import { type Endpoint, endpointOf } from './context.js';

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

const SYSTEM_SOCKET = '/var/run/docker.sock';

interface Machine {
  platform: NodeJS.Platform;
  exists(path: string): boolean;
}

function usualSocket(env: NodeJS.ProcessEnv, { platform, exists }: Machine): string {
  if (platform === 'win32') return '//./pipe/docker_engine';
  const dockerDesktop = inHome(env, '.docker/run/docker.sock');
  const rootless = env.XDG_RUNTIME_DIR && join(env.XDG_RUNTIME_DIR, 'docker.sock');
  const others = ['.docker/desktop', '.colima/default', '.orbstack/run', '.rd'].map((folder) =>
    inHome(env, `${folder}/docker.sock`),
  );
  return [dockerDesktop, SYSTEM_SOCKET, rootless, ...others].find((path) => path && exists(path)) ?? SYSTEM_SOCKET;
}

/** Each file is optional: an engine may have a public certificate, or ask for none from its clients. */
function tlsOptions({ folder, isVerified }: NonNullable<Endpoint['tls']>) {
  const [ca, cert, key] = ['ca', 'cert', 'key']
    .map((name) => join(folder, `${name}.pem`))
    .map((path) => (existsSync(path) ? readFileSync(path) : undefined));
  return { ca, cert, key, agent: isVerified ? undefined : new Agent({ rejectUnauthorized: false }) };
}

/** How dockerode reaches the engine. Throws if the settings make no sense. */
export function connectionOptions(
  env: NodeJS.ProcessEnv,
  machine: Machine = { platform: process.platform, exists: existsSync },
): DockerOptions {
  const { address, tls } = endpointOf(env);
  const socket = /^(?:unix|npipe):\/\/(.*)$/.exec(address || 'unix://');
  if (socket) return { ...NOTHING, socketPath: socket[1] || usualSocket(env, machine) };

  const { protocol, hostname, port, username } = new URL(address.includes('://') ? address : `tcp://${address}`);
  if (!hostname || !/^(tcp|https?|ssh):$/.test(protocol)) {
    throw new Error('DOCKER_HOST, or the context, names no unix://, npipe://, tcp:// or ssh:// address');
  }
  const remote = { ...NOTHING, host: hostname };
  if (protocol === 'ssh:') {
    const agent = env.SSH_AUTH_SOCK ?? (machine.platform === 'win32' ? '\\\\.\\pipe\\openssh-ssh-agent' : undefined);
    return { ...remote, protocol: 'ssh', port: port || 22, username, sshOptions: { agent } };
  }
  if (!tls) return { ...remote, port: port || 2375 };
  return { ...remote, protocol: 'https', port: port || 2376, ...tlsOptions(tls) };
}
