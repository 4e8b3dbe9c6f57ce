import { addAbortSignal } from 'node:stream';
import type Docker from 'dockerode';
import type { Service } from '../../../core/ports/sandbox.js';
import { listSome, oneLine } from '../../../core/text.js';
import { OutputCapture } from '../output.js';
import type { Container } from './container.js';
import { splitFrames } from './frames.js';

/** Some images expose ports that they open only on request, such as one for TLS. */
const OTHER_PORTS_WAIT_MS = 5000;
/** A row of /proc/net/tcp whose state is "listening". */
const LISTENER = /^\s*\d+: [\dA-F]+:([\dA-F]{4}) \S+ 0A /gm;

type ImageConfig = Docker.ImageInspectInfo['Config'];

async function runIn(api: Docker.Container, Cmd: string[], abortSignal: AbortSignal) {
  const exec = await api.exec({ Cmd, AttachStdout: true, AttachStderr: true, abortSignal });
  const output = new OutputCapture();
  await splitFrames(addAbortSignal(abortSignal, await exec.start({ hijack: true, abortSignal })), output, output);
  return { exitCode: (await exec.inspect({ abortSignal })).ExitCode, output: output.text() };
}

/** Asked of the sandbox, as a service's image may have no shell. */
async function listeningPorts(sandbox: Container): Promise<number[]> {
  const command = ['/bin/sh', '-c', 'cat /proc/net/tcp /proc/net/tcp6'];
  const { output } = await sandbox.use((abortSignal) => runIn(sandbox.api, command, abortSignal));
  return [...output.matchAll(LISTENER)].map(([, port = '']) => Number.parseInt(port, 16));
}

/** We run the image's health check ourselves: the engine would first wait for its interval, 30 seconds by default. */
function checkOf({ ready }: Service, config: ImageConfig): string[] | null {
  if (ready !== null) return ['/bin/sh', '-c', ready];
  const [kind, ...words] = config.Healthcheck?.Test ?? [];
  if (kind === 'CMD-SHELL') return ['/bin/sh', '-c', ...words];
  return kind === 'CMD' ? words : null;
}

/**
 * Call it before the service starts. The function that it returns says why the service is not ready, or `null`.
 * A check counts only once the service listens: PostgreSQL and MySQL answer on a socket file while their images
 * set them up, and then restart.
 */
export async function watchReadiness(
  sandbox: Container,
  { service, config, api }: { service: Service; config: ImageConfig; api: Docker.Container },
): Promise<(abortSignal: AbortSignal) => Promise<string | null>> {
  const check = checkOf(service, config);
  const exposed = Object.keys(config.ExposedPorts ?? {})
    .filter((port) => /^\d+(\/tcp)?$/.test(port))
    .map((port) => Number.parseInt(port, 10));
  const taken = exposed.length > 0 ? await listeningPorts(sandbox) : [];
  let listeningSince: number | undefined;

  async function isListening(): Promise<boolean> {
    // Any new port will do, as `env` may have moved the service from the one that its image exposes.
    const opened = (await listeningPorts(sandbox)).filter((port) => !taken.includes(port));
    if (opened.length === 0) return false;
    listeningSince ??= performance.now();
    if (check || exposed.every((port) => opened.includes(port))) return true;
    return performance.now() - listeningSince > OTHER_PORTS_WAIT_MS;
  }

  return async (abortSignal) => {
    if (exposed.length > 0 && !(await isListening()))
      return `it did not listen on port ${listSome(exposed.map(String))}`;
    if (!check) return null;
    const { exitCode, output } = await runIn(api, check, abortSignal);
    if (exitCode === 0) return null;
    const what = service.ready === null ? "its image's health check" : 'its `ready` command';
    return `${what} ended with status ${exitCode}${output.trim() && ` (${oneLine(output, 300)})`}`;
  };
}
