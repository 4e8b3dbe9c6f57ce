import type { FileChange, FileState } from '../../core/patch.js';
import { isNotBehaviour, withoutRepeats } from '../../syntax/mutants.js';
import { nodesIn, type SyntaxNode } from '../../syntax/node.js';
import { familyOf } from '../../syntax/operators.js';
import type { Pace } from '../../syntax/pace.js';
import { applyEdit, type ParsedFile } from '../../syntax/parse.js';
import { calledName, isCall, isDocstring } from '../../syntax/shapes.js';
import { SLIPS } from './slips/index.js';
import { Names } from './slips/names.js';
import type { Guess } from './slips/slip.js';

/** A file that the search may edit. */
export interface Source extends ParsedFile {
  state: FileState;
}

/** From 0 to 1: how likely the bug is to be at this node. */
export type Suspicion = (source: Source, node: SyntaxNode) => number;

/** One candidate of the search. Its weight is its slip's, times the suspicion on its place. */
export interface Edit extends Guess {
  source: Source;
  /** Where the slip would be. */
  node: SyntaxNode;
  /** How a commit subject would start. */
  subject: string;
}

/** No budget gets past the edits of this many nodes, and making them costs time too. */
const MAX_NODES = 6000;

/** A blind edit to what these are given could do harm, where the sandbox is the user's own machine. */
const DESTROYS =
  /^(rm|rmSync|rmtree|rmdir\w*|removedirs|remove_all|unlink\w*|system|[pP]open|exec(File)?Sync|spawn\w*)$/;

/** Every small edit to the suspect places of these files, likeliest first. If time runs out, the least suspect are left out. */
export async function editsOf(
  sources: readonly Source[],
  suspicion: Suspicion,
  pace: Pace,
  hasTime: () => boolean,
): Promise<Edit[]> {
  const places = sources
    .flatMap((source) => behaviourIn(source).map((node) => ({ source, node, share: suspicion(source, node) })))
    .filter(({ share }) => share > 0)
    .sort((a, b) => b.share - a.share)
    .slice(0, MAX_NODES);
  const namesIn = Names.amongFiles(sources.map(({ root }) => root));
  const files = new Map(sources.map((source) => [source, { names: namesIn(source.root), edits: [] as Edit[] }]));
  for (const { source, node, share } of places) {
    await pace.breathe();
    if (!hasTime()) break;
    const [family, file] = [familyOf(source.language), files.get(source)];
    if (!family || !file) continue;
    const context = { family, text: source.text, names: file.names };
    for (const [undo, subject] of SLIPS) {
      file.edits.push(
        ...undo(node, context).map((guess) => ({ ...guess, weight: guess.weight * share, source, node, subject })),
      );
    }
  }
  const byWeight = (a: Edit, b: Edit) => b.weight - a.weight;
  return [...files].flatMap(([{ text }, { edits }]) => withoutRepeats(text, edits.sort(byWeight))).sort(byWeight);
}

function behaviourIn({ root }: Source): SyntaxNode[] {
  const isSkipped = (node: SyntaxNode) =>
    isNotBehaviour(node) ||
    isDocstring(node) ||
    (isCall(node) && DESTROYS.test(calledName(node))) ||
    /^(comment|preproc_include|decorator)$/.test(node.type);
  return nodesIn(root, isSkipped).filter((node) => !isSkipped(node));
}

/** The file with other text in it. */
export function rewritten({ path, state, encoding }: Source, text: string): FileChange {
  return { path, before: state, after: { ...state, bytes: Buffer.from(text, encoding) } };
}

export const changeBy = (edit: Edit): FileChange => rewritten(edit.source, applyEdit(edit.source.text, edit));
