import { PatchPilotError } from './errors.js';

/** A patch names a path that no tree can hold: one outside it, in `.git`, or behind a symbolic link. */
export class ForbiddenPathError extends PatchPilotError {
  constructor(readonly path: string) {
    super(
      'patch_invalid',
      `The patch changes ${path}, which is outside the repository, in .git, or behind a symbolic link.`,
      "Change only the repository's own files, and give their paths from its root.",
    );
  }
}
