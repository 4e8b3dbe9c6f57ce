import type { FileChange, FileMode } from '../patch.js';
import type { CommandResult } from '../test-run.js';
import type { BaseTree } from './source.js';

export interface FoundFile {
  path: string;
  mode: FileMode;
  /** Git's name for the content. */
  blobId: string;
  /** `null` when the file is larger than the caller's `maxBytes`. */
  bytes: Buffer | null;
}

/** A folder inside a sandbox. Links in it are reported and replaced, never followed. */
export interface Folder {
  /** Its absolute path, as commands see it. */
  readonly path: string;
  /** `null` if there is no file or link at that path. */
  read(path: string, maxBytes: number): Promise<FoundFile | null>;
  /** Writes and deletes files, making folders as needed and removing those that a deletion leaves empty. */
  write(changes: readonly Pick<FileChange, 'path' | 'after'>[]): Promise<void>;
  /** Every file and link whose path is a tree path, apart from those that are skipped or lie in a skipped folder. */
  scan(options: {
    maxBytes: number;
    skipFolder?(path: string): boolean;
    skipFile?(path: string): boolean;
  }): AsyncIterable<FoundFile>;
}

export interface ExecOptions {
  timeoutMs: number;
  env?: Record<string, string>;
}

/** What a command asked of the worker's proxy. A host is a name or an address, with its port unless that is 80 or 443. */
export interface Traffic {
  reached: string[];
  /** `reason` completes the sentence "It was not reached, because ...", and names the setting that would help. */
  refused: { host: string; reason: string }[];
}

/** One disposable copy of a snapshot. Methods throw `sandbox_lost` if it disappears, or the signal's reason. */
export interface Sandbox {
  readonly workspace: Folder;
  /** Outside the workspace and empty at first: for probes and their reports. */
  readonly scratch: Folder;
  /**
   * Runs a POSIX `sh` command in the workspace, with no terminal, closed input, `CI=true` and none of the worker's
   * secrets. Whatever it started is killed when it ends. Calls must not overlap.
   */
  exec(command: string, options: ExecOptions): Promise<CommandResult>;
  /**
   * Like `exec`, with the worker's proxy for as long as the command runs. It may reach `hosts` and those that the
   * operator lists; with `null`, whatever the operator allows.
   */
  execOnline(
    command: string,
    options: ExecOptions & { hosts: readonly string[] | null },
  ): Promise<CommandResult & { traffic: Traffic }>;
  /** Safe to repeat, and works after the signal has fired. */
  close(): Promise<void>;
}

/** An image as `docker pull` takes it, or the path in the tree of a Dockerfile, whose context is the whole tree. */
export type ImageSource = { name: string } | { dockerfile: string };

const BUILT_FROM = 'Dockerfile:';

/** What an image is called in reports and receipts. */
export const imageNameOf = (source: ImageSource) => ('name' in source ? source.name : BUILT_FROM + source.dockerfile);
export const imageSourceOf = (name: string): ImageSource =>
  name.startsWith(BUILT_FROM) ? { dockerfile: name.slice(BUILT_FROM.length) } : { name };

/** A server that each sandbox gets afresh, on its own localhost. */
export interface Service {
  name: string;
  image: string;
  env: Record<string, string>;
  /** A shell command, run beside the server until it succeeds; `null` waits for the image's own health check, if any. */
  ready: string | null;
}

export interface Blueprint {
  tree: BaseTree;
  /** Ignored where commands run on the host. */
  image: ImageSource;
  services: readonly Service[];
  /**
   * Where a snapshot with the same key and image was kept, it is used with this tree laid over its own, deletions
   * included, and `install` is not called. `null` keeps nothing.
   */
  cacheKey: string | null;
  /**
   * Gets a sandbox with the tree and no services. What it leaves in the workspace and in HOME is in the snapshot; what
   * it returns is the `installRecord`. If it throws, nothing is kept.
   */
  install?(sandbox: Sandbox): Promise<string>;
}

/** The base tree, ready to run. Every sandbox of a run is opened from it. */
export interface Snapshot {
  /** The image's name and content hash; `null` where commands run on the host. */
  readonly image: { name: string; id: string } | null;
  /** What `install` returned, now or when the snapshot was kept; `null` without one. */
  readonly installRecord: string | null;
  /** Text that is kept beside the snapshot, and goes with it. Where nothing is kept, nothing is found. */
  readonly notes: { get(name: string): Promise<string | null>; set(name: string, text: string): Promise<void> };
  /** The next run installs again, while this snapshot stays usable. */
  forget(): Promise<void>;
  /** The tree's files are never older than what `install` built from other versions of them. Throws `service_failed`. */
  open(): Promise<Sandbox>;
  /** Also closes any sandbox that is still open. Safe to repeat, and works after the signal has fired. */
  dispose(): Promise<void>;
}

export interface SandboxProvider {
  readonly name: string;
  /** Throws `sandbox_unavailable` if no sandbox could start. Returns warnings, such as a limit that won't hold. */
  check(): Promise<string[]>;
  /**
   * Throws `image_unusable` if the image can't be had or can't run commands, and `service_failed` if it cannot give
   * services. The signal covers its sandboxes too.
   */
  snapshot(blueprint: Blueprint, signal: AbortSignal): Promise<Snapshot>;
}
