import type { Conventions } from '../core/task.js';
import { oneLine } from '../core/text.js';
import { styledSubject } from './commit-style.js';
import { blocks, defuse } from './markdown.js';

const MAX_SUBJECT_LENGTH = 120;
const MAX_PARAGRAPH_LENGTH = 1000;
/** A statement in a person's name, which a model may copy from a contributing guide. */
const SIGNATURE = /\b(?:signed-off|co-authored|co-developed|reviewed|acked|tested)-by:.*/gi;
const SKIPS_CI = /\[(?:(?:skip|no)[ -](?:ci|actions)|(?:ci|actions)[ -]skip)\]|skip-checks: ?true/gi;

export interface CommitText {
  subject: string;
  paragraphs: readonly string[];
  /** The number of the issue that the commit closes. */
  closes: number | null;
  /** The changed files, the most telling first, for a repository whose subjects name an area. */
  paths?: readonly string[];
}

/** Anyone's words as a commit in the repository's style. It pings nobody, signs for nobody, and closes one issue at most. */
export function commitMessage(text: CommitText, conventions: Conventions | undefined): string {
  const paragraphs = text.paragraphs.map((paragraph) => wrap(defuse(plainLine(paragraph, MAX_PARAGRAPH_LENGTH))));
  return blocks(commitSubject(text, conventions), ...paragraphs, closingLine(text.closes));
}

export function commitSubject({ subject, paths = [] }: CommitText, conventions: Conventions | undefined): string {
  const words = plainLine(subject, MAX_SUBJECT_LENGTH) || 'Fix the issue';
  const styled = styledSubject(words, conventions?.commitMessages ?? [], paths);
  return oneLine(defuse(plainLine(styled, MAX_SUBJECT_LENGTH)), MAX_SUBJECT_LENGTH);
}

export const closingLine = (issue: number | null) => (issue === null ? '' : `Fixes #${issue}`);

function plainLine(text: string, maxLength: number): string {
  const line = oneLine(text.replace(SIGNATURE, ''), maxLength);
  return line.replace(SKIPS_CI, (order) => order.replace(/[[\]:]/g, ''));
}

/** Commit messages are read at 72 columns. */
function wrap(line: string): string {
  return line.replace(/(?=.{73})(.{1,72}|\S+) /gu, '$1\n');
}
