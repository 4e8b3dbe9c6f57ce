import { z } from 'zod';
import type { FileMode, FileState, Patch } from '../patch.js';

export const baseSchema = z.object({
  /** Git's hash of the tree. */
  tree: z.string(),
  /** `null` when the tree is not exactly a commit's. */
  commit: z.string().nullable(),
  branch: z.string().nullable(),
  /** Which state this is, for people: "trunk at 1a2b3c4", "the working tree, with uncommitted changes". */
  description: z.string(),
  /** What is missing from it, such as a submodule. */
  notes: z.array(z.string()),
});
export type Base = z.infer<typeof baseSchema>;

export interface PastCommit {
  subject: string;
  /** The files that it changed. */
  paths: string[];
}

/** Code that can be read. */
export interface TreeView {
  /** Which repository this is: its address, or its folder. Nothing that is cached passes from one to another. */
  readonly origin: string;
  /** Every file and link, in git's order. */
  readonly entries: ReadonlyMap<string, { mode: FileMode; blobId: string; size: number }>;
  /** The entries at these paths, or all, with their bytes, one at a time. */
  files(paths?: readonly string[]): AsyncIterable<FileState & { path: string }>;
  /** The latest commits that led here, newest first, where they are at hand. */
  history(): Promise<PastCommit[]>;
}

export type ReadableTree = TreeView & Pick<BaseTree, 'read'>;

/** A private, unchanging copy of the code that a run starts from. */
export interface BaseTree extends TreeView {
  readonly base: Base;
  /** Folders that belong to other repositories, whether or not their files are among the entries. */
  readonly submodules: readonly string[];
  read(path: string): Promise<FileState | null>;
  /** What a unified diff, git's extensions included, would change. Throws `patch_invalid` if it does not apply. */
  applyDiff(diff: Buffer): Promise<Patch>;
  /** Git's hash of this tree with the patch applied. */
  hashWith(patch: Patch): Promise<string>;
  dispose(): Promise<void>;
}

/** Makes the copy. Throws `repository_empty`, `source_failed` or the signal's reason, and then leaves nothing behind. */
export type Source = (signal: AbortSignal) => Promise<BaseTree>;
