import type { Sandbox } from '../../core/ports/sandbox.js';
import type { InstallProxy, Passage } from '../network/passage.js';

const SETTINGS_FOLDER = 'proxy';

/** A port on a sandbox's loopback whose connections are carried to the worker, and a way to run commands beside it. */
export interface Doorway {
  port: number;
  exec: Sandbox['exec'];
  close(): Promise<void>;
}

/** Gives a sandbox its `execOnline`. The doorway and the proxy's settings are there only while the command runs. */
export function onlineRunner(
  scratch: Sandbox['scratch'],
  proxy: InstallProxy,
  openDoorway: (accept: Passage['accept']) => Promise<Doorway>,
): Sandbox['execOnline'] {
  async function runThrough(passage: Passage, ...[command, options]: Parameters<Sandbox['exec']>) {
    const doorway = await openDoorway((connection) => passage.accept(connection));
    try {
      const { env, files } = passage.clientSettings({
        port: doorway.port,
        folder: `${scratch.path}/${SETTINGS_FOLDER}`,
      });
      const placed = files.map(({ path, bytes }) => ({ path: `${SETTINGS_FOLDER}/${path}`, bytes }));
      await scratch.write(placed.map(({ path, bytes }) => ({ path, after: { mode: '100644', bytes } })));
      const result = await doorway.exec(command, { ...options, env: { ...options.env, ...env } });
      await scratch.write(placed.map(({ path }) => ({ path, after: null })));
      return result;
    } finally {
      await doorway.close();
    }
  }

  return async (command, { hosts, ...options }) => {
    const passage = await proxy.open(hosts);
    try {
      const result = await runThrough(passage, command, options);
      return { ...result, traffic: passage.close() };
    } catch (error) {
      passage.close();
      throw error;
    }
  };
}
