import { execFile } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { release } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { promisify } from 'node:util';
import semver from 'semver';
import { PatchPilotError } from '../../../core/errors.js';

const NOBODY = 65534;
const CLOSE_ON_EXEC = 0o2000000;
const SYSTEM_PATH = ['/usr/bin', '/bin'];

export interface Limits {
  memoryMb: number;
  cpus: number;
  processes: number;
}

/** The programs that confine a command, and what they can do here. */
export interface Machine {
  bwrap: string;
  canDisableNamespaces: boolean;
  /** Set where the worker is root, and has to become someone else first. */
  setpriv: string | null;
  prlimit: string | null;
  taskset: string | null;
  /** Files that whatever started the worker left open, and that its children would get too. */
  inheritedFds: number[];
}

/** The user that commands really run as, if not the worker's. A namespace alone would leave root the owner of root's files. */
export function commandOwner(): number | null {
  return process.getuid?.() === 0 ? NOBODY : null;
}

/** Throws `sandbox_unavailable`. */
export async function inspectMachine(env: NodeJS.ProcessEnv, platform = process.platform): Promise<Machine> {
  if (platform !== 'linux') {
    throw new PatchPilotError(
      'sandbox_unavailable',
      'The bubblewrap sandbox works only on Linux.',
      `Use the docker sandbox, or ${platform === 'win32' ? 'run PatchPilot under WSL' : '`--sandbox local` for code that you trust'}.`,
    );
  }
  const onPath = env.PATH?.split(delimiter).filter(isAbsolute) ?? SYSTEM_PATH;
  const find = (name: string, folders: string[]) =>
    folders.map((folder) => join(folder, name)).find(existsSync) ?? null;
  const utility = (name: string) => find(name, [...SYSTEM_PATH, ...onPath]);

  const bwrap = find('bwrap', onPath);
  if (!bwrap) {
    throw new PatchPilotError(
      'sandbox_unavailable',
      'The bubblewrap sandbox needs the program bwrap, which is not on PATH.',
      'Install the bubblewrap package, or use the docker sandbox.',
    );
  }
  const isRoot = commandOwner() !== null;
  const setpriv = isRoot ? utility('setpriv') : null;
  if (isRoot && !setpriv) {
    throw new PatchPilotError(
      'sandbox_unavailable',
      'PatchPilot is running as root, and the bubblewrap sandbox needs the program setpriv to give that up.',
      'Run PatchPilot as another user, or install util-linux.',
    );
  }
  const help = await promisify(execFile)(bwrap, ['--help'], { env: {} }).catch(() => ({ stdout: '' }));
  const canDisableNamespaces = help.stdout.includes('--disable-userns');
  return {
    bwrap,
    canDisableNamespaces,
    setpriv,
    prlimit: utility('prlimit'),
    taskset: utility('taskset'),
    inheritedFds: inheritedFds(),
  };
}

function inheritedFds(): number[] {
  const isInherited = (fd: string) => {
    try {
      const flags = readFileSync(`/proc/self/fdinfo/${fd}`, 'utf8').match(/^flags:\s*(\d+)/m)?.[1] ?? '0';
      return (Number.parseInt(flags, 8) & CLOSE_ON_EXEC) === 0;
    } catch {
      return false;
    }
  };
  return readdirSync('/proc/self/fdinfo').filter(isInherited).map(Number);
}

/** Older kernels count all of a user's processes against the limit, not just the sandbox's. */
const countsByNamespace = () => semver.satisfies(semver.coerce(release()) ?? '0.0.0', '>=5.14');

function allowedCpus(): number[] {
  const ranges =
    readFileSync('/proc/self/status', 'utf8')
      .match(/^Cpus_allowed_list:\s*(\S+)/m)?.[1]
      ?.split(',') ?? [];
  return ranges.flatMap((range) => {
    const [first = 0, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, index) => first + index);
  });
}

/** The words that go before a program to hold it to the limits. Each sandbox draws its own CPUs, so that they spread. */
export function limiters({ prlimit, taskset }: Machine, { memoryMb, cpus, processes }: Limits): string[] {
  const allowed = allowedCpus();
  const first = randomInt(allowed.length || 1);
  const chosen = [...allowed.slice(first), ...allowed.slice(0, first)].slice(0, Math.ceil(cpus));
  // Not the address space: Node, Java and Go reserve far more of that than they use.
  const memory = `--data=${Math.round(memoryMb * 1024 * 1024)}`;
  return [
    ...(prlimit ? [prlimit, '--core=0', memory, ...(countsByNamespace() ? [`--nproc=${processes}`] : [])] : []),
    ...(taskset && chosen.length < allowed.length ? [taskset, '-c', chosen.join(',')] : []),
  ];
}

export function limitWarnings({ prlimit, taskset, canDisableNamespaces }: Machine): string[] {
  const memory = prlimit
    ? 'the memory limit holds for each process, not for their sum'
    : 'memory and processes are not limited, as prlimit (util-linux) is missing';
  const cpus = taskset
    ? 'a command can lift its own CPU limit'
    : 'CPUs are not limited, as taskset (util-linux) is missing';
  return [
    `In the bubblewrap sandbox ${memory}, and ${cpus}. For firm limits, run PatchPilot in a cgroup or use Docker.`,
    prlimit && !countsByNamespace() && 'The bubblewrap sandbox cannot limit processes before Linux 5.14.',
    !canDisableNamespaces && 'With bwrap older than 0.8, commands can make user namespaces of their own.',
  ].filter((warning) => typeof warning === 'string');
}
