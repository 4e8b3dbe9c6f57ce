import * as omissions from './omissions.js';
import * as punctuation from './punctuation.js';
import type { Undo } from './slip.js';
import * as statements from './statements.js';
import * as names from './wrong-names.js';
import * as tokens from './wrong-tokens.js';

/** Slips that people make in any program, each with the start of the commit subject that mends it. */
export const SLIPS: readonly [undo: Undo, subject: string][] = [
  [tokens.boundary, 'Fix a boundary'],
  [tokens.wrongOperator, 'Fix an operator'],
  [tokens.offByOne, 'Fix an off-by-one error'],
  [tokens.wrongConstant, 'Fix a constant'],
  [tokens.negation, 'Fix a negation'],
  [tokens.wrongOrder, 'Fix the order of two values'],
  [tokens.wrongGrouping, 'Fix the grouping of an expression'],
  [names.wrongVariable, 'Use the right variable'],
  [names.wrongValue, 'Use the right value'],
  [names.wrongMember, 'Use the right member'],
  [names.wrongFunction, 'Call the right function'],
  [names.needlessCall, 'Simplify a call'],
  [names.missingCall, 'Convert a value'],
  [names.wrongType, 'Fix a type'],
  [names.wrongFlag, 'Fix the flags of a pattern'],
  [omissions.missingGuard, 'Add a missing guard'],
  [omissions.missingOptionalChain, 'Allow for a missing value'],
  [omissions.missingLimit, 'Keep a value within bounds'],
  [omissions.missingOperand, 'Add a missing operand'],
  [omissions.missingSlice, 'Use the right part of a sequence'],
  [omissions.needlessOperand, 'Drop a needless operand'],
  [statements.needlessStatement, 'Remove a wrong statement'],
  [statements.wrongJump, 'Fix the flow of control'],
  [statements.lostResult, 'Keep a result'],
  [statements.misplacedStatement, 'Move a misplaced statement'],
  [statements.missingStatement, 'Add a missing statement'],
  [statements.missingEarlyReturn, 'Handle an empty argument'],
  [punctuation.missingToken, 'Fix a syntax error'],
  [punctuation.missingBrace, 'Add a missing brace'],
];
