import type { TreeView } from '../../core/ports/source.js';
import type { Pace } from '../../syntax/pace.js';
import type { CodeMap } from '../map.js';
import { findMentions } from './mentions.js';
import { type IssueText, readQuery } from './query.js';
import { scannerFor } from './scan.js';
import type { Candidate, Evidence } from './signal.js';

/** Reads every source file once, for the issue's words. */
export async function gatherEvidence(tree: TreeView, map: CodeMap, issue: IssueText, pace: Pace): Promise<Evidence> {
  const query = readQuery(issue);
  const mentions = findMentions(query.text, tree.entries.keys());
  const [files, history] = await Promise.all([scanFiles(), tree.history()]);
  return { query, files, mentions, history };

  async function scanFiles() {
    const scan = scannerFor(query);
    const candidates = new Map<string, Candidate>();
    for await (const { path, bytes } of tree.files([...map.files.keys()])) {
      const file = map.files.get(path);
      if (file) candidates.set(path, { ...file, ...scan(bytes) });
      await pace.breathe();
    }
    // A file that is not code, such as a page of the docs, takes part only if the issue names it.
    for (const { path } of mentions.filter(
      (mention) => !map.files.has(mention.path) && !map.omitted.has(mention.path),
    )) {
      candidates.set(path, { path, symbols: [], imports: [], importedBy: [], ...scan(Buffer.alloc(0)) });
    }
    return candidates;
  }
}
