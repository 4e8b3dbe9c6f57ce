import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { execa, execaNode } from 'execa';
import type { Environment } from '../src/runtime/settings/environment.js';

const COMMAND_LINE = fileURLToPath(new URL('../dist/cli/bin.js', import.meta.url));
const LOOPBACK_ONLY = fileURLToPath(new URL('../test/support/loopback-only.cjs', import.meta.url));
/** Answers each message with the memory in use. Garbage is collected first, since when that happens is chance. */
const TELL_MEMORY = `data:text/javascript,process.on('message',()=>{gc();setTimeout(()=>{gc();process.send(process.memoryUsage())},1000)});process.channel.unref()`;

export interface Process {
  name: string;
  memory(): Promise<NodeJS.MemoryUsage>;
  stop(): Promise<void>;
}

export function runCommand(args: string[], env: Environment, cwd: string): Promise<unknown> {
  return execa(process.execPath, [COMMAND_LINE, ...args], { env, cwd, extendEnv: false });
}

/** Starts the built `serve` or `worker`, and waits until it is ready. Its warnings go to standard error. */
export async function startProcess(name: 'serve' | 'worker', env: Environment, cwd: string) {
  const child = execaNode(COMMAND_LINE, [name], {
    nodeOptions: ['--expose-gc', '--require', LOOPBACK_ONLY, '--import', TELL_MEMORY],
    env,
    cwd,
    extendEnv: false,
    ipc: true,
    buffer: false,
    stderr: 'inherit',
    forceKillAfterDelay: 90_000,
  });
  const ready = new Promise<{ webhookUrl?: string }>((resolve) => {
    createInterface(child.stdout).on('line', (line) => {
      const entry = JSON.parse(line);
      if (/^PatchPilot is (listening|working)/.test(entry.msg)) resolve(entry);
      if (entry.level >= 40) process.stderr.write(`${name}: ${entry.msg} ${entry.err?.message ?? ''}\n`);
    });
  });
  const { webhookUrl = '' } = await Promise.race([
    ready,
    child.then(() => Promise.reject(new Error(`${name} ended.`))),
  ]);
  return {
    name,
    webhookUrl,
    async memory() {
      const [usage] = await Promise.all([child.getOneMessage(), child.sendMessage('memory')]);
      return usage as unknown as NodeJS.MemoryUsage;
    },
    async stop() {
      child.kill('SIGTERM');
      await child;
    },
  };
}

/** A server in a process of its own, which reads each request and does nothing with it. */
export async function startBareServer() {
  const source = `const server = require('node:http').createServer((request, response) =>
    request.resume().on('end', () => response.end('ok')));
    server.listen(0, '127.0.0.1', () => console.log(server.address().port));`;
  const child = execa(process.execPath, ['--eval', source], { reject: false });
  const [port] = await once(createInterface(child.stdout), 'line');
  return { url: `http://127.0.0.1:${port}/`, stop: async () => child.kill() };
}
