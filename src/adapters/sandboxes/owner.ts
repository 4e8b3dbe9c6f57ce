import { createHash } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';

export const HOST_LABEL = 'patchpilot.host';
const PID_LABEL = 'patchpilot.pid';
const START_LABEL = 'patchpilot.start';

/** `undefined` where there is no /proc, or it does not tell. */
function fromProc(read: () => string | undefined): string | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Tells a process from a later one with the same id. */
function startOf(pid: number): string | undefined {
  return fromProc(() => {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? 'ended' : fields[19];
  });
}

/** Names the place in which our process ids mean something. */
export function thisHost(): string {
  const name = hostname();
  // Docker names a container's host after its id, which outlasts a restart; its process namespace does not.
  if (/^[0-9a-f]{12}$/.test(name)) return name;
  return `${name} ${fromProc(() => readlinkSync('/proc/self/ns/pid')) ?? ''}`.trim();
}

export function ownerLabels(): Record<string, string> {
  return { [HOST_LABEL]: thisHost(), [PID_LABEL]: String(process.pid), [START_LABEL]: startOf(process.pid) ?? '' };
}

/** Eight hexadecimal digits that stand for an owner, where there is no room for labels: in a folder's name. */
export function ownerMark(labels = ownerLabels()): string {
  const owner = [HOST_LABEL, PID_LABEL, START_LABEL].map((name) => labels[name]).join('\n');
  return createHash('sha256').update(owner).digest('hex').slice(0, 8);
}

/**
 * The marks of the owners that have no use for anything that they have made so far, wherever they ran. A silent worker
 * may come back and make more, so a sweep first lists what there is, and then asks.
 */
export type GoneMarks = () => Promise<ReadonlySet<string>>;

/** True only when the owner is surely dead. */
export function isOrphan(labels: Record<string, string>): boolean {
  const pid = Number(labels[PID_LABEL]);
  if (labels[HOST_LABEL] !== thisHost() || !Number.isInteger(pid) || pid <= 0) return false;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ESRCH') return true;
  }
  const [labelled, actual] = [labels[START_LABEL], startOf(pid)];
  return Boolean(labelled && actual && labelled !== actual);
}
