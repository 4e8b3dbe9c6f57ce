import { field, nodesIn, partsOf, type SyntaxNode } from '../../syntax/node.js';
import type { Import } from './example.js';

const REQUIRE = /^require\(\s*['"]([^'"]+)['"]\s*\)(?:\.([\w$]+))?$/;

/** The names that a statement imports, in either language. A wildcard of Python has the name `*`. */
export function importsOf(statement: SyntaxNode): Import[] {
  if (statement.type === 'import_from_statement') {
    const from = field(statement, 'module_name')?.text ?? '';
    const names = statement.text.endsWith('*') ? [{ local: '*', name: '*' }] : pythonNames(statement);
    return names.map(({ local, name }) => ({ local, member: name, from }));
  }
  if (/^(lexical|variable)_declaration$/.test(statement.type)) return partsOf(statement).flatMap(required);
  if (statement.type !== 'import_statement' || /^import type\b/.test(statement.text)) return [];
  const source = field(statement, 'source');
  if (source) return nodesIn(statement).flatMap((node) => moduleName(node, source.text.slice(1, -1)));
  return pythonNames(statement).map(({ local, name }) => ({
    local: local.replace(/\..*/, ''),
    member: null,
    from: name,
  }));
}

function pythonNames(statement: SyntaxNode): { local: string; name: string }[] {
  return statement.children
    .filter((child) => child.field === 'name')
    .map((node) => ({ local: (field(node, 'alias') ?? node).text, name: (field(node, 'name') ?? node).text }));
}

function moduleName(node: SyntaxNode, from: string): Import[] {
  if (node.type === 'import_specifier') {
    const member = field(node, 'name')?.text ?? '';
    return [{ local: field(node, 'alias')?.text ?? member, member, from }];
  }
  const member = { import_clause: 'default', namespace_import: '*' }[node.parent?.type ?? ''];
  return node.type === 'identifier' && member ? [{ local: node.text, member, from }] : [];
}

function required(declarator: SyntaxNode): Import[] {
  const [, from, member] = REQUIRE.exec(field(declarator, 'value')?.text ?? '') ?? [];
  const name = field(declarator, 'name');
  if (!from || !name) return [];
  if (name.type === 'identifier') return [{ local: name.text, member: member ?? null, from }];
  return (member ? [] : partsOf(name)).map((part) => ({
    local: (field(part, 'value') ?? part).text,
    member: (field(part, 'key') ?? part).text,
    from,
  }));
}
