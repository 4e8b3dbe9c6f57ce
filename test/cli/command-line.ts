import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { afterAll } from '@jest/globals';
import { main } from '../../src/cli/main.js';
import type { Environment } from '../../src/runtime/settings/environment.js';
import { type ModelServer, startModelServer } from '../support/model-server.js';
import { playing, type Turn } from '../support/scripted-model.js';
import { folderOf } from '../support/trees.js';

export interface Session {
  env?: Environment;
  /** All that is piped in. */
  stdin?: string | Buffer;
  /** Stands for a person at the terminal: it is called at the question, and what it returns is typed. */
  onQuestion?(): string;
  signal?: AbortSignal;
}

const home = folderOf({});

/** Runs the command line in this process, in the local sandbox. The engine that it is told of does not exist. */
export async function patchpilot(cwd: string, args: string[], session: Session = {}) {
  const { env, stdin = '', onQuestion, signal = new AbortController().signal } = session;
  const { PATH, HOME } = process.env;
  const keyboard = new PassThrough();
  let stdout = '';
  let stderr = '';
  const status = await main(args, {
    env: {
      PATH,
      HOME,
      PATCHPILOT_SANDBOX: 'local',
      PATCHPILOT_MUTATION_BUDGET: '0',
      PATCHPILOT_SEARCH_BUDGET: '0',
      PATCHPILOT_HOME: await home,
      XDG_CONFIG_HOME: await home,
      PATCHPILOT_INSTALL_HOSTS: 'nowhere.invalid',
      DOCKER_HOST: `unix://${join(cwd, 'none.sock')}`,
      ...env,
    },
    cwd,
    signal,
    stdin: onQuestion ? keyboard : Readable.from([Buffer.from(stdin)]),
    stdout: { write: (text) => (stdout += text) },
    stderr: {
      write(text) {
        stderr += text;
        if (onQuestion && text.includes('[y/N]')) setImmediate(() => keyboard.write(onQuestion()));
      },
    },
  });
  return { status, stdout, stderr };
}

/** The same with `--json`. It throws unless standard output is one JSON value and nothing else. */
export async function patchpilotJson(cwd: string, args: string[], session: Session = {}) {
  const { stdout, ...rest } = await patchpilot(cwd, [...args, '--json'], session);
  return { ...rest, json: JSON.parse(stdout) };
}

const servers: ModelServer[] = [];
afterAll(() => Promise.all(servers.map((server) => server.stop())));

/** A model that plays these turns, and the settings that choose it. */
export async function modelPlaying(...turns: Turn[]) {
  const server = await startModelServer(playing(turns));
  servers.push(server);
  const env = {
    PATCHPILOT_PROVIDER: 'compatible',
    PATCHPILOT_MODEL: 'scripted',
    PATCHPILOT_BASE_URL: server.baseUrl('compatible'),
  };
  return { env, requests: server.requests };
}
