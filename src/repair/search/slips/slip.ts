import type { SyntaxNode } from '../../../syntax/node.js';
import type { Family } from '../../../syntax/operators.js';
import type { TextEdit } from '../../../syntax/parse.js';
import type { Names } from './names.js';

export interface Context {
  family: Family;
  /** The whole file. */
  text: string;
  names: Names;
}

/** An edit, and how likely it is to be the fix if the bug is on its line: 1 for the commonest slips. */
export type Guess = TextEdit & { weight: number };

/** All the ways to undo one kind of slip at a node. */
export type Undo = (node: SyntaxNode, context: Context) => Guess[];

export const weighed = (weight: number, edits: readonly TextEdit[]): Guess[] =>
  edits.map((edit) => ({ ...edit, weight }));

export const become = ({ start, end }: SyntaxNode, weight: number, texts: readonly string[]): Guess[] =>
  texts.map((to) => ({ start, end, to, weight }));

/** Makes a look-up of the other members of a word's groups. */
export function groupsOf(...groups: string[]): (word: string) => string[] {
  const lists = groups.map((group) => group.split(' '));
  return (word) => lists.flatMap((list) => (list.includes(word) ? list.filter((other) => other !== word) : []));
}
