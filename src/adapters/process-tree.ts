import { spawnSync } from 'node:child_process';
import { win32 } from 'node:path';

export interface System {
  platform: NodeJS.Platform;
  kill(id: number, signal: NodeJS.Signals): unknown;
  run(program: string, args: string[]): unknown;
}

const THIS_SYSTEM: System = {
  platform: process.platform,
  kill: (id, signal) => process.kill(id, signal),
  run: (program, args) => spawnSync(program, args, { stdio: 'ignore', windowsHide: true }),
};

/**
 * Ends a child and all that it started. Outside Windows the child must lead a process group, as `detached` makes it.
 * Windows has no groups, and goes by parentage.
 */
export function killTree(pid: number, { platform, kill, run }: System = THIS_SYSTEM): void {
  if (platform === 'win32') {
    // By its whole path, since Windows looks for a program in the working directory first.
    run(win32.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe'), [
      '/pid',
      `${pid}`,
      '/t',
      '/f',
    ]);
    return;
  }
  try {
    kill(-pid, 'SIGKILL');
  } catch {
    // It has just ended by itself.
  }
}
