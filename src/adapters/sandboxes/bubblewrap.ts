import { hasCode, messageOf, PatchPilotError } from '../../core/errors.js';
import type { Sandbox, SandboxProvider } from '../../core/ports/sandbox.js';
import { oneLine } from '../../core/text.js';
import { runConfined } from './bubblewrap/launch.js';
import { clearMountPoints, HOME, layOut, type Mount, SCRATCH, USER_NAME, WORKSPACE } from './bubblewrap/layout.js';
import {
  commandOwner,
  inspectMachine,
  type Limits,
  limiters,
  limitWarnings,
  type Machine,
} from './bubblewrap/machine.js';
import { openRelay, RELAY_PORT, START_RELAY } from './bubblewrap/relay.js';
import { hostView } from './bubblewrap/view.js';
import { COMMAND_ENV } from './command.js';
import { toolEnv } from './host/env.js';
import { makeRoot, type Root, removeRoot } from './host/root.js';
import { type Commands, type Host, type HostOptions, makeFolders } from './host/sandbox.js';
import { hostSnapshot } from './host/snapshot.js';

const TRIAL_TIMEOUT_MS = 60_000;

interface BubblewrapOptions extends HostOptions {
  /** For each command. */
  limits: Limits;
}

interface Confinement {
  machine: Machine;
  shown: Mount[];
}

/** Runs this machine's tools, each command in namespaces of its own, with no network and none of the user's files. */
export function bubblewrapSandboxes(options: BubblewrapOptions): SandboxProvider {
  let known: Confinement | undefined;
  const confinement = async () => {
    known ??= await prepare(options);
    return known;
  };
  const host: Host = {
    name: 'bubblewrap',
    fixedPaths: { workspace: WORKSPACE, scratch: SCRATCH },
    owner: commandOwner(),
    enter: async (root, signal) => enter(root, await confinement(), options, signal),
  };
  return {
    name: host.name,
    async check() {
      await tryCommand(host);
      return limitWarnings((await confinement()).machine);
    },
    snapshot: (blueprint, signal) => hostSnapshot(host, options, blueprint, signal),
  };
}

async function prepare(options: HostOptions): Promise<Confinement> {
  const machine = await inspectMachine(options.env);
  const { bwrap, setpriv, prlimit, taskset } = machine;
  const programs = [process.execPath, bwrap, setpriv, prlimit, taskset].filter((program) => program !== null);
  return { machine, shown: hostView(options, programs) };
}

async function tryCommand(host: Host): Promise<void> {
  const root = await makeRoot();
  try {
    await makeFolders(host, [root.workspace, root.home, root.scratch, root.tmp]);
    const { exec } = await host.enter(root, new AbortController().signal);
    const { exitCode, output } = await exec('true', { timeoutMs: TRIAL_TIMEOUT_MS });
    if (exitCode !== 0) throw new Error(output || 'it did not end');
  } catch (error) {
    if (hasCode(error, 'sandbox_unavailable')) throw error;
    const cause = hasCode(error, 'sandbox_lost') ? error.cause : error;
    throw new PatchPilotError(
      'sandbox_unavailable',
      `bwrap could not start a sandbox: ${oneLine(messageOf(cause), 300)}`,
      'It needs user namespaces. See the sysctl settings user.max_user_namespaces, kernel.unprivileged_userns_clone and ' +
        'kernel.apparmor_restrict_unprivileged_userns; most containers forbid them. Or use the docker sandbox.',
      { cause },
    );
  } finally {
    await removeRoot(root);
  }
}

async function enter(
  root: Root,
  { machine, shown }: Confinement,
  options: BubblewrapOptions,
  signal: AbortSignal,
): Promise<Commands> {
  const ownMounts = await layOut(root, shown);
  const confined = { machine, limiters: limiters(machine, options.limits) };
  const baseEnv = {
    ...toolEnv(options.env, options.dependenciesFrom),
    ...COMMAND_ENV,
    HOME,
    TMPDIR: '/tmp',
    USER: USER_NAME,
    LOGNAME: USER_NAME,
  };
  const runner =
    (mounts: string[], prelude: string): Sandbox['exec'] =>
    async (command, { timeoutMs, env }) => {
      await clearMountPoints(root, shown);
      const launch = { ...confined, mounts, prelude, env: { ...baseEnv, ...env } };
      return runConfined(command, launch, { privateFolder: root.path, timeoutMs, signal });
    };
  return {
    exec: runner(ownMounts, ''),
    async openDoorway(accept) {
      const { mounts, close } = await openRelay(root, accept);
      return { port: RELAY_PORT, exec: runner([...ownMounts, ...mounts], START_RELAY), close };
    },
  };
}
