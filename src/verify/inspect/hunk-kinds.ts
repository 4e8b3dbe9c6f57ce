import { posix } from 'node:path';
import type { FileChange, Patch } from '../../core/patch.js';
import { nodesIn, partsOf, type SyntaxNode } from '../../syntax/node.js';
import type { ParsedFile } from '../../syntax/parse.js';
import { argumentsOf, calleeOf, isBlock } from '../../syntax/shapes.js';
import type { LineChange } from './line-changes.js';
import { type Token, tokensOn } from './tokens.js';

export type HunkKind = 'code' | 'prose' | 'debug' | 'format' | 'scratch';

const PROSE_FILE = [
  /\.(md|mdx|markdown|rst|adoc|pyi|d\.[cm]?ts|js\.flow)$/i,
  /(^|\/)(readme|changelog|changes|history|news|authors|contributors|license|licence|notice)(\.txt)?$/i,
  /^docs?\/.*\.(txt|png|jpe?g|gif|svg)$/i,
];
const SCRATCH_NAME = [
  /\.(orig|rej|bak|tmp|swp|log|pyc)$|~$|^(nohup\.out|\.DS_Store)$/,
  /^(notes?|todo|out|output|results?|plan)\d*\.txt$/i,
  /^[._]?(repro|reproduce|reproduction|scratch|tmp|untitled)([_-].*|\d*)\.\w+$/i,
];
/** Inside a package, these are as likely to be modules. */
const SCRATCH_NAME_AT_ROOT = /^(debug|temp|try|foo|playground)([_-].*|\d*)\.\w+$|^(check|verify)[_-](fix|bug|issue)/i;
const DEBUG_CALL = /^(print|pprint(\.pprint)?|breakpoint|i?pdb\.set_trace|console\.(log|debug|dir|trace|table))$/;

export function isProseFile(path: string): boolean {
  return PROSE_FILE.some((pattern) => pattern.test(path));
}

/** A new file that looks left over, and that no other file of the patch names. */
export function isScratch({ path, before }: FileChange, patch: Patch): boolean {
  const { base, name, ext } = posix.parse(path);
  const looksLeftOver =
    SCRATCH_NAME.some((pattern) => pattern.test(base)) || (path === base && SCRATCH_NAME_AT_ROOT.test(base));
  if (before || !looksLeftOver) return false;
  // Modules are imported without their extension.
  const stem = name.replace(/\W/g, '\\$&');
  const asModule = new RegExp(`/${stem}['"\`]|^\\s*(from|import)\\b.*\\b${stem}\\b`, 'm');
  const isNamedIn = (text: string) => text.includes(base) || (/^\.(py|[cm]?[jt]sx?)$/.test(ext) && asModule.test(text));
  return !patch.some((other) => other.path !== path && other.after && isNamedIn(other.after.bytes.toString()));
}

/** The first and last line of each statement that only prints or stops, and that can go without breaking its block. */
export function debugStatements({ root, text }: ParsedFile): { line: number; endLine: number }[] {
  const lines = text.split('\n');
  const hasOwnLines = (node: SyntaxNode) => {
    const around = lines.slice(node.line - 1, node.endLine).join('\n');
    return /^\s*(;?\s*(\/\/|#).*)?\s*$/.test(around.replace(node.text, ''));
  };
  const hasCompany = ({ parent }: SyntaxNode) =>
    parent === root || ((isBlock(parent) || parent?.type === 'switch_case') && !partsOf(parent).every(isDebug));
  return nodesIn(root).filter((node) => isDebug(node) && hasCompany(node) && hasOwnLines(node));
}

function isDebug(statement: SyntaxNode): boolean {
  if (statement.type === 'debugger_statement') return true;
  const [call] = statement.type === 'expression_statement' ? partsOf(statement) : [];
  if (!call || !DEBUG_CALL.test(calleeOf(call)?.text ?? '')) return false;
  return !argumentsOf(call).some(({ text }) => /^file\s*=(?!\s*sys\.std)/.test(text));
}

/** Whether a change touches the code, only what is said about it, or only its layout. */
export function kindOfChange(old: Token[], now: Token[], { removed, added }: LineChange): HunkKind {
  const spell = (tokens: Token[], isProse: boolean) =>
    JSON.stringify(tokens.filter((token) => token.isProse === isProse).map(({ text }) => text));
  const [was, is] = [tokensOn(old, removed), tokensOn(now, added)];
  if (spell(was, false) !== spell(is, false)) return 'code';
  if (spell(was, true) === spell(is, true)) return 'format';
  // A line that only opens or closes a comment switches the code beside it on or off.
  const opensOrCloses = (tokens: Token[], { start, end }: LineChange['added']) =>
    tokens.some(({ line, endLine }) => line <= start !== endLine > end);
  return opensOrCloses(was, removed) === opensOrCloses(is, added) ? 'prose' : 'code';
}
