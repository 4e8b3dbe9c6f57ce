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
  /** Every file and link whose path is a tree path, apart from those under a folder that `skipFolder` names. */
  scan(options: { maxBytes: number; skipFolder?: (path: string) => boolean }): AsyncIterable<FoundFile>;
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
  exec(command: string, options: { timeoutMs: number; env?: Record<string, string> }): Promise<CommandResult>;
  /** Safe to repeat, and works after the signal has fired. */
  close(): Promise<void>;
}

/** The base tree, ready to run. Every sandbox of a run is opened from it. */
export interface Snapshot {
  /** The image's name and content hash; `null` where commands run on the host. */
  readonly image: { name: string; id: string } | null;
  open(): Promise<Sandbox>;
  /** Also closes any sandbox that is still open. Safe to repeat, and works after the signal has fired. */
  dispose(): Promise<void>;
}

export interface SandboxProvider {
  readonly name: string;
  /** Throws `sandbox_unavailable` if no sandbox could start. Returns warnings, such as a limit that won't hold. */
  check(): Promise<string[]>;
  /** Throws `image_unusable` if the image can't be had or can't run commands. The signal covers its sandboxes too. */
  snapshot(tree: BaseTree, image: string, signal: AbortSignal): Promise<Snapshot>;
}
