import type { BugClass } from '../../core/bug-class.js';
import { bracketsAround, type Edit, linesOf } from './edits.js';
import { isBalanced, shapeOf, spell, type Token } from './tokens.js';

const ASSIGNMENT = /^([-+*/%&|^]|\*\*|\/\/|<<|>>>?|&&|\|\||\?\?)?=$/;
const COMPARISON = /^([<>]=?|[=!]==?|is|is not|in|not in)$/;
const LOGICAL = /^(&&|\|\||and|or)$/;
const ARITHMETIC = /^([-+*/%]|\*\*|\/\/)$/;
const BRANCH = /^(} )?(if|elif|elsif|elseif|else if|unless|guard) /;
const SLICER = /^(slice|substr|substring|subarray|sublist|subspan|array_slice)$/i;
/** Shapes: a variable or a path to one, and a collection that is written out. */
const VARIABLE = /^n(\.n|\[[nl]\])*$/;
const COLLECTION = /^[[{(][-[\]{}(),:l]*$/;

const bothSpell = (pattern: RegExp, { removed, added }: Edit) =>
  [removed, added].every((side) => pattern.test(spell(side)));
const isInsertion = ({ removed, added }: Edit) => removed.length === 0 && isBalanced(added);
const isRenaming = ({ removed, added }: Edit) => shapeOf(removed) === 'n' && shapeOf(added) === 'n';
const isCalled = ({ tail }: Edit) => tail[0]?.text === '(';
const isMember = ({ lead }: Edit) => shapeOf(lead).endsWith('.');
const endsAValue = (token: Token | undefined) => token !== undefined && /[nl)\]]/.test(shapeOf([token]));
const withoutParentheses = (tokens: readonly Token[]) => tokens.filter(({ text }) => !/^[()]$/.test(text));

/** What was put before and after the old tokens, if they are still there in one piece. */
function wrappings({ removed, added }: Edit): Token[][][] {
  return Array.from({ length: Math.max(0, added.length - removed.length + 1) }, (_, start) => start)
    .filter((start) => spell(added.slice(start, start + removed.length)) === spell(removed))
    .map((start) => [added.slice(0, start), added.slice(start + removed.length)]);
}

/** An operator and its operand were put before or after an expression, perhaps with parentheses. */
function addsOperand(operator: RegExp, edit: Edit): boolean {
  return wrappings(edit).some((sides) => {
    const [front = [], back = []] = sides.map(withoutParentheses);
    const joint = front.length === 0 ? back[0] : back.length === 0 ? front.at(-1) : undefined;
    return front.length + back.length > 1 && operator.test(joint?.text ?? '') && isBalanced(sides.flat());
  });
}

function addsCondition(edit: Edit): boolean {
  const { old, added } = edit;
  if (old.length === 0) return BRANCH.test(spell(added));
  return addsOperand(LOGICAL, edit) || (isInsertion(edit) && /^(if|unless) | \? .+ :$/.test(spell(added)));
}

function addsOneStatement({ old, added }: Edit): boolean {
  const lines = linesOf(added);
  const ends = lines.filter((_, index) => isBalanced(lines.slice(0, index + 1).flat()));
  return old.length === 0 && ends.length === 1 && !shapeOf(added).includes('){');
}

function isOffByOne(edit: Edit): boolean {
  const { old, now, removed, added } = edit;
  const withoutOnes = (tokens: Token[]) =>
    ` ${spell(withoutParentheses(tokens))} `.replace(/ [-+] 1(?= )| 1 \+(?= )/g, '');
  const differs = spell(withoutParentheses(old)) !== spell(withoutParentheses(now));
  if (differs && withoutOnes(old) === withoutOnes(now)) return true;
  return bothSpell(/^\d+$/, edit) && Math.abs(Number(spell(removed)) - Number(spell(added))) === 1;
}

function changesSlice(edit: Edit): boolean {
  const { bracket, owner, contents = [] } = bracketsAround(edit) ?? {};
  const isRange = (tokens: Token[]) => tokens.some(({ text }) => /^(:|\.\.[.=]?)$/.test(text));
  if (bracket === '[' && endsAValue(owner) && contents.some(isRange)) return true;
  if (bracket === '(' && SLICER.test(owner?.text ?? '')) return true;
  const [shorter = [], longer = []] = [edit.removed, edit.added].sort((a, b) => a.length - b.length);
  const isSlicing = /^\[.*\]$/.test(shapeOf(longer))
    ? isRange(longer)
    : shapeOf(longer).startsWith('.n(') && SLICER.test(longer[1]?.text ?? '');
  return shorter.length === 0 && endsAValue(edit.lead.at(-1)) && isSlicing;
}

function changesCollection(edit: Edit): boolean {
  const sides = [edit.removed, edit.added].map(shapeOf);
  if (!endsAValue(edit.lead.at(-1)) && sides.some((side) => COLLECTION.test(side))) {
    if (sides.every((side) => side === 'l' || COLLECTION.test(side))) return true;
  }
  const { bracket, owner, contents = [] } = bracketsAround(edit) ?? {};
  if (!bracket || bracket === '(' || endsAValue(owner)) return false;
  return (
    contents.some((content) => content.length === 0) ||
    contents.every((content) => COLLECTION.test(`[${shapeOf(content)}`))
  );
}

/** `x` became `a + x`, or `x + a` did. */
function prepends(edit: Edit): boolean {
  const { lead, removed, added } = edit;
  const startsExpression = !ARITHMETIC.test(lead.at(-1)?.text ?? '') && !endsAValue(lead.at(-1));
  if (isInsertion(edit)) return startsExpression && shapeOf(added) === 'n+';
  const turned = (at: number) => [...removed.slice(at + 1), ...removed.slice(at, at + 1), ...removed.slice(0, at)];
  return removed.some(
    ({ text }, at) => text === '+' && isBalanced(removed.slice(0, at)) && spell(turned(at)) === spell(added),
  );
}

function swaps({ removed, added }: Edit): boolean {
  const sorted = (tokens: Token[]) =>
    tokens
      .map(({ text }) => text)
      .sort()
      .join(' ');
  const values = (tokens: Token[]) => spell(tokens.filter(({ kind }) => kind !== 'sign'));
  return sorted(removed) === sorted(added) && values(removed) !== values(added);
}

function changesField(edit: Edit): boolean {
  const sides = [edit.removed, edit.added].map(shapeOf).sort().join('|');
  return !isCalled(edit) && ((isRenaming(edit) && isMember(edit)) || /^\|(\.n)+$/.test(sides));
}

function addsCall(edit: Edit): boolean {
  return wrappings(edit).some(([front = [], back = []]) => {
    if (!isBalanced([...front, ...back])) return false;
    if (front.length === 0) return endsAValue(edit.lead.at(-1)) && /^(\.n)?\(.*\)$/.test(shapeOf(back));
    return edit.removed.length > 0 && /^n(\.n)*\((.*,)?$/.test(shapeOf(front)) && /^(,.*)?\)$/.test(shapeOf(back));
  });
}

function changesVariable({ removed, added }: Edit): boolean {
  return VARIABLE.test(shapeOf(added)) && (VARIABLE.test(shapeOf(removed)) || shapeOf(removed) === 'l');
}

/** The first that holds names the class, so the narrower ones come first. */
export const RULES: readonly [BugClass, (edit: Edit) => boolean][] = [
  ['missing_condition', addsCondition],
  ['missing_line', addsOneStatement],
  ['incorrect_assignment_operator', (edit) => bothSpell(ASSIGNMENT, edit)],
  ['incorrect_comparison_operator', (edit) => bothSpell(COMPARISON, edit)],
  ['incorrect_array_slice', changesSlice],
  ['incorrect_data_structure_constant', changesCollection],
  ['missing_or_added_one', isOffByOne],
  ['variable_prepend', prepends],
  ['variable_swap', swaps],
  ['incorrect_method_called', (edit) => isRenaming(edit) && isCalled(edit)],
  ['incorrect_field_dereference', changesField],
  ['missing_function_call', addsCall],
  ['missing_arithmetic_expression', (edit) => addsOperand(ARITHMETIC, edit)],
  ['incorrect_variable', changesVariable],
];
