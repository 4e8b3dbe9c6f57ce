import type { PastCommit } from '../../core/ports/source.js';
import type { Git } from './git.js';

const MAX_COMMITS = 1000;

/** The commit and those before it. Paths are from where `git` runs. History is a luxury: a failure gives none. */
export async function readHistory(git: Git, commit: string): Promise<PastCommit[]> {
  // Plumbing, because `git log` obeys settings that would run programs or change its output.
  const ids = await git.attempt(['rev-list', '--no-merges', `--max-count=${MAX_COMMITS}`, commit, '--']);
  const flags = ['--stdin', '-r', '-z', '--name-only', '--no-renames', '--relative', '--format=%x00%s'];
  const { stdout } = await git.attempt(['diff-tree', ...flags], ids.stdout);
  // Each commit is an empty record, its subject, and its paths, of which the first follows a newline.
  return `\0${stdout}`
    .split('\0\0')
    .slice(1)
    .map((commitText) => {
      const [subject = '', ...paths] = commitText.replace('\0\n', '\0').split('\0');
      return { subject, paths: paths.filter(Boolean) };
    });
}
