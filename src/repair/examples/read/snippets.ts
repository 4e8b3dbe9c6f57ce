import { field, nodesIn, partsOf, type SyntaxNode } from '../../../syntax/node.js';
import type { Dialect } from '../code.js';
import { argumentsOf, calleeOf, codeOf, isCall, isDefinition, isWellFormed, parseLoosely } from '../code.js';
import { type Claim, isFailure, type Observation, type Outcome, type Statement } from '../example.js';
import { importsOf } from '../imports.js';
import { assertionIn, isAssertion } from './assertions.js';
import { straighten } from './atoms.js';
import type { Role } from './blocks.js';
import { claimsIn } from './prose.js';
import { dedent, errorIn, exchangesIn } from './transcripts.js';

/** All that the code of an issue has said so far. Later snippets build on earlier ones. */
export interface Session {
  dialect: Dialect;
  statements: Statement[];
  observations: Observation[];
}

interface Place {
  block: number;
  role: Role;
}

const PRINTER = /^(print|pprint|console\.(log|info|dir))$/;
const TWO_WORDS = /^(?:=>|->|prints|got)?:? ?(\S+?),? +\(?(?:but )?(?:expected|should be):? (\S+?)\)?$/i;

/** Adds a script or a transcript to the session. False if the text is neither, as a program's output is not. */
export async function readSnippet(text: string, place: Place, session: Session): Promise<boolean> {
  const source = dedent(text);
  const exchanges = exchangesIn(source);
  if (!exchanges) return readScript(source, undefined, place, session);
  for (const { input, output } of exchanges) {
    // What follows may depend on the line that cannot be read.
    if (!(await readScript(input, output, place, session)) && /\S/.test(input.replace(/^(#|\/\/|%).*/, ''))) break;
  }
  return true;
}

async function readScript(text: string, output: string | undefined, place: Place, session: Session): Promise<boolean> {
  const { dialect } = session;
  // At a prompt, and in a hurry, people leave out the declaration.
  const declared = dialect === 'javascript' ? text.replace(/^(?=[\w$]+ = )/gm, 'var ') : text;
  const source = straighten(declared);
  const root = await parseLoosely(source, dialect);
  if (!root || !isWellFormed(root)) return false;
  const nodes = partsOf(root).flatMap(unwrapped);
  const isCode = nodesIn(root).some(
    (node) => isCall(node) || /import|assign|declarat|(print|assert)_st/.test(node.type),
  );
  if (output === undefined && !isCode) return false;

  const comments = nodesIn(root).filter(({ type }) => type === 'comment');
  for (const [index, node] of nodes.entries()) {
    const next = nodes[index + 1];
    const remark = remarkOn(node, next, comments);
    readStatement(node, { remark, output: next ? undefined : output, isLast: !next }, place, session);
  }
  return true;
}

/** The statements of a test or a main block stand for it. */
function unwrapped(node: SyntaxNode): SyntaxNode[] {
  const isPython = /^((async )?def test\w*\((self)?\)|class \w+\([\w.]*TestCase\)|if __name__ ==)/.test(node.text);
  const isJavaScript = /^(it|test|describe)\(/.test(node.text);
  if (!isPython && !isJavaScript) return [node];
  const owner = isPython ? node : argumentsOf(partsOf(node)[0]).at(-1);
  const body = field(owner, 'body') ?? field(owner, 'consequence');
  return partsOf(body).flatMap(unwrapped);
}

/** The comments on a statement's last line and right below it, but for those that introduce the next. */
function remarkOn(node: SyntaxNode, next: SyntaxNode | undefined, comments: SyntaxNode[]): string {
  const lines: string[] = [];
  let line = node.endLine;
  for (const comment of comments) {
    if (comment.line < node.endLine || (next && comment.start > next.start)) continue;
    const text = comment.text.replace(/^(#+|\/\/+|\/\*+)|\*\/$/g, '').trim();
    const isResult = /^(=>|->|→|(expected|actual|got|output|returns|prints)\b)/i.test(text);
    const isAdjacent = comment.line <= line + 1 && (isResult || !next || next.line > comment.endLine + 1);
    // In a run of "comment, then call", a comment between two calls belongs to the second.
    const isIntroduced =
      comments.some(({ endLine }) => endLine === node.line - 1) && next?.line === comment.endLine + 1;
    if (comment.line > node.endLine && next && (!isAdjacent || (isIntroduced && !/^[=-]>/.test(text)))) break;
    lines.push(text);
    line = comment.endLine;
  }
  return lines.join('\n');
}

interface Context {
  remark: string;
  /** What a transcript shows after it. */
  output: string | undefined;
  isLast: boolean;
}

function readStatement(node: SyntaxNode, context: Context, { block, role }: Place, session: Session): void {
  const observe = (claim: Claim & { subject: string }, display: Observation['display']) =>
    session.observations.push({ ...claim, display, block, before: [...session.statements] });
  const assertion = assertionIn(node);
  if (assertion || isAssertion(node)) {
    // Some assert what happens today, to show it.
    const showsTheBug = /\b(wrong|bug|passes|should(n't| not| be)|currently|actual)\b/i.test(context.remark);
    if (assertion && (!showsTheBug || /\b(fail|got|Assertion)/i.test(context.remark))) observe(assertion, 'none');
    return;
  }
  const printed = printedBy(node);
  const shown = printed ?? expressionOf(node);
  const subject = shown ?? (context.isLast && importsOf(node).length === 0 ? assignedBy(node) : undefined);
  const claim = claimOn(context, role, shown !== undefined);
  const quiet = context.output === undefined || !shown ? 'none' : 'echoed';
  if (subject) observe({ ...claim, subject: subject.text }, printed ? 'printed' : quiet);

  const hasFailed = [claim.actual, claim.expected].some(isFailure);
  const isQuery = Boolean(shown && (printed || claim.actual || claim.expected));
  const isBarePrint = !printed && PRINTER.test(calleeOf(shown)?.text ?? '');
  if (!hasFailed && !isBarePrint) session.statements.push({ ...codeOf(printed ?? node), block, isQuery });
}

function claimOn({ remark, output }: Context, role: Role, showsValue: boolean): Omit<Claim, 'subject'> {
  const [, value = '', note = ''] = /^(.*?)(?:(?:\s+(?:#|\/\/|<-+|←)|\n(?:#|\/\/))\s*(.*))?$/s.exec(output ?? '') ?? [];
  const isValue = showsValue && value !== '' && value !== 'undefined';
  const shown: Outcome | undefined = errorIn(output ?? '') ?? (isValue ? { kind: 'value', text: value } : undefined);
  const words = [remark, note].join('\n').trim();
  const said = showsValue ? claimInRemark(words, role) : {};
  if (!shown) return said;
  const isRight = /^(ok|correct|fine|good|right|as expected|works)\W*$/i.test(words);
  if (/^expected\W*$/i.test(words) || (role === 'expected' && !words)) return { expected: shown };
  return { actual: shown, expected: said.expected ?? (isRight || (role === 'fine' && !words) ? shown : undefined) };
}

function claimInRemark(remark: string, role: Role): Omit<Claim, 'subject'> {
  const [claim] = claimsIn(remark, role, true);
  if (claim?.subject === null) return claim;
  const [, actual, expected] = TWO_WORDS.exec(remark) ?? [];
  return actual && expected
    ? { actual: { kind: 'value', text: actual }, expected: { kind: 'value', text: expected } }
    : {};
}

function expressionOf(node: SyntaxNode): SyntaxNode | undefined {
  const [expression, ...others] = node.type === 'expression_statement' ? partsOf(node) : [];
  const isPlain = others.length === 0 && !/assignment|update_expression|ellipsis/.test(expression?.type ?? '');
  return isPlain && importsOf(node).length === 0 ? expression : undefined;
}

function printedBy(node: SyntaxNode): SyntaxNode | undefined {
  const call = expressionOf(node);
  const values = node.type === 'print_statement' ? partsOf(node) : argumentsOf(call);
  const isPrint = node.type === 'print_statement' || PRINTER.test(calleeOf(call)?.text ?? '');
  return isPrint && values.length === 1 ? values[0] : undefined;
}

function assignedBy(node: SyntaxNode): SyntaxNode | undefined {
  const [assignment] = isDefinition(node) ? [] : partsOf(node);
  const value = field(assignment, 'right') ?? field(assignment, 'value');
  return /assignment$|declarator/.test(assignment?.type ?? '') && nodesIn(value).some(isCall) ? value : undefined;
}
