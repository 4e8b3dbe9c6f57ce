import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFile, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

const inRepository = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** Builds the command line in `folder`, as it is released. Returns the path of its entry point. */
export async function buildIn(folder: string): Promise<string> {
  for (const name of ['src', 'assets', 'app.yml', 'node_modules'])
    await symlink(inRepository(name), join(folder, name));
  await copyFile(inRepository('package.json'), join(folder, 'package.json'));
  await execa(process.execPath, [inRepository('scripts/build.mjs')], { cwd: folder });
  return join(folder, 'dist/cli/bin.js');
}

export interface Launch {
  program: string;
  command: 'serve' | 'worker';
  cwd: string;
  env: NodeJS.ProcessEnv;
  onLine(line: string, from: ServiceProcess): void;
  onUnaskedExit(words: string): void;
}

/** A real `patchpilot serve` or `worker`, which can be killed and started again. */
export class ServiceProcess {
  /** Of every life that it has had. */
  readonly pids: number[] = [];
  #child: ChildProcess | undefined;

  constructor(private readonly launch: Launch) {}

  /** Resolves when it says that it is at work. */
  start(): Promise<void> {
    const { program, command, cwd, env, onLine, onUnaskedExit } = this.launch;
    const args = ['--require', inRepository('test/support/loopback-only.cjs'), program, command];
    const child = spawn(process.execPath, args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
    this.#child = child;
    if (child.pid) this.pids.push(child.pid);
    return new Promise((resolve, reject) => {
      let lastLine = '';
      for (const input of [child.stdout, child.stderr]) {
        createInterface({ input }).on('line', (line) => {
          lastLine = line;
          onLine(line, this);
          if (/PatchPilot is (listening|working)\./.test(line)) resolve();
        });
      }
      child.on('close', (code, signal) => {
        const words = `${command} ended with ${code ?? signal}: ${lastLine}`;
        if (this.#child === child) onUnaskedExit(words);
        reject(new Error(words));
      });
    });
  }

  /** Returns its exit status. */
  async end(signal: 'SIGKILL' | 'SIGTERM'): Promise<number | null> {
    const child = this.#child;
    this.#child = undefined;
    if (!child || child.exitCode !== null || child.signalCode !== null) return child?.exitCode ?? null;
    child.kill(signal);
    const [code] = await once(child, 'exit');
    return code;
  }

  async frozenWhile(wait: () => Promise<unknown>): Promise<void> {
    this.#child?.kill('SIGSTOP');
    await wait().finally(() => this.#child?.kill('SIGCONT'));
  }
}
