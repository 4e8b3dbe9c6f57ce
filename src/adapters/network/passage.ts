import type { Duplex } from 'node:stream';
import type { Traffic } from '../../core/ports/sandbox.js';

/** The worker's HTTP proxy: the only way out of a sandbox. */
export interface InstallProxy {
  /** @param hosts may be reached besides those that the operator lists; `null` is whatever the operator allows */
  open(hosts: readonly string[] | null): Promise<Passage>;
}

/** The proxy, for the length of one command. */
export interface Passage {
  /** Takes a connection from a program in the sandbox. Nothing that arrives on it is trusted. */
  accept(connection: Duplex): void;
  /**
   * What makes package managers use the proxy, the operator's mirrors and the operator's certificates. It holds no
   * secret. `port` is the proxy's on the sandbox's loopback; the files go into `folder`, as commands see it.
   */
  clientSettings(place: { port: number; folder: string }): {
    env: Record<string, string>;
    files: { path: string; bytes: Buffer }[];
  };
  /** Cuts every connection. */
  close(): Traffic;
}
