import type { Socket } from 'node:net';
import type { PatchPilotError } from '../../core/errors.js';
import type { HostPattern } from './hosts.js';

/** What the worker sends as `Authorization` for addresses under `url`. */
export interface Credential {
  url: string;
  authorization: string;
}

/** The proxy through which the worker itself has to go. */
export interface UpstreamProxy {
  url: string;
  authorization: string | null;
}

/** Where the operator's package managers fetch from. Nothing here is secret: all of it enters sandboxes. */
export interface Mirrors {
  /** Every address that the other fields name. */
  urls: string[];
  env: Record<string, string>;
  npmrc: Record<string, string>;
  /** The index that stands in for Cargo's default registry. */
  cargo: string | null;
  maven: { mirrorOf: string; url: string }[];
}

export interface InstallProxyOptions {
  /** `null` allows every public host. */
  installHosts: HostPattern[] | null;
  privateHosts: HostPattern[];
  mirrors: Mirrors;
  credentials: Credential[];
  upstream: { http: UpstreamProxy | null; https: UpstreamProxy | null; bypass: HostPattern[] | 'all' };
  /** In PEM. They are trusted besides the usual authorities. */
  certificates: string[];
  /** Why the settings of the operator's other tools could not be read. Opening the proxy throws it. */
  fault?: PatchPilotError;
  /** Stand-ins for the machine's resolver and sockets. */
  resolve?: (name: string) => Promise<string[]>;
  dial?: (address: string, port: number) => Socket;
  /** How long a connection may carry nothing. */
  idleMs?: number;
}
