import { writeFile } from 'node:fs/promises';
import { commitFiles } from '../../adapters/git/commit-files.js';
import { findRepository } from '../../adapters/git/user-repository.js';
import { writeToFolder } from '../../adapters/git/write-to-folder.js';
import { renderDiff } from '../../core/diff.js';
import { messageOf, PatchPilotError } from '../../core/errors.js';
import type { Patch } from '../../core/patch.js';
import type { Approver, EditApprover, Publisher } from '../../core/ports/publisher.js';
import type { RunPlan } from './run-plan.js';
import type { Watcher } from './traced-run.js';

/** Whoever started a run: a person at a terminal, a program or the web page. With no approval, no file is written. */
export interface Attendant extends Watcher {
  /** For what they should know before the run starts. */
  tell?(message: string): void;
  /** Gets the proved fix, or the failing test, before anything is done with it. */
  show?(patch: Patch): void;
  /** They have agreed beforehand that the folder is written to. */
  hasApproved?: boolean;
  approve?: Approver;
  approveEdit?: EditApprover;
}

/** What became of the fix on this machine. */
export interface Delivery {
  isWritten: boolean;
  commit: string | null;
  patchFile: string | null;
  /** The folder's path in its repository. `git apply` skips in silence a patch whose paths lack it. */
  prefix: string;
  /** Why something that was asked for was not done. */
  problems: string[];
}

/** Takes a patch to the patch file, the folder and a commit, as the plan and the attendant say. */
export class HandOver {
  readonly delivery: Delivery = { isWritten: false, commit: null, patchFile: null, prefix: '', problems: [] };

  constructor(
    private readonly folder: string,
    private readonly plan: RunPlan,
    private readonly attendant: Attendant,
  ) {}

  /** @param remote opens the pull request. The folder then gets the fix too only where the user asked for that. */
  publisher(remote: Publisher | undefined): Publisher {
    return async (proposal, signal) => {
      const { patch, commitMessage } = proposal;
      await this.present(patch);
      if (!remote) {
        await this.write(patch, commitMessage);
        return { kind: 'folder', isWritten: this.delivery.isWritten };
      }
      const publication = await remote(proposal, signal);
      if (this.attendant.hasApproved || this.plan.commits) await this.writeIfPossible(patch, commitMessage);
      return publication;
    };
  }

  /** Shows and saves a patch. That is all that happens to a test alone: only a proved fix touches the user's files. */
  async present(patch: Patch): Promise<void> {
    const { patchFile, hasFolder } = this.plan;
    this.attendant.show?.(patch);
    const prefix = (hasFolder && (await findRepository(this.folder))?.prefix) || '';
    this.delivery.prefix = prefix;
    if (!patchFile) return;
    try {
      await writeFile(patchFile, renderDiff(patch.map((change) => ({ ...change, path: prefix + change.path }))));
      this.delivery.patchFile = patchFile;
    } catch (error) {
      this.delivery.problems.push(`The patch file could not be written: ${messageOf(error)}.`);
    }
  }

  private async write(patch: Patch, commitMessage: string): Promise<void> {
    const { hasApproved, approve, signal } = this.attendant;
    if (!this.plan.hasFolder || !(hasApproved || (await approve?.(patch, signal)))) return;
    signal.throwIfAborted();
    await writeToFolder(this.folder, patch);
    this.delivery.isWritten = true;
    if (!this.plan.commits) return;
    const result = await commitFiles(this.folder, patch, commitMessage);
    if (result.kind === 'committed') this.delivery.commit = result.commit;
    else this.delivery.problems.push(`It is not committed, because ${result.reason}.`);
  }

  private async writeIfPossible(patch: Patch, commitMessage: string): Promise<void> {
    try {
      await this.write(patch, commitMessage);
    } catch (error) {
      if (error instanceof PatchPilotError) this.delivery.problems.push(error.message);
      else if (!this.attendant.signal.aborted) throw error;
    }
  }
}
