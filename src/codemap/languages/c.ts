import { posix } from 'node:path';
import type { Node } from 'web-tree-sitter';
import { type Define, type Definition, named, type Reader, textOf } from './reader.js';

/** The name lies at the bottom of the declarators: `*(Stack<T>::top)(int)`. */
function declared(node: Node, kind: Definition['kind']): Definition {
  let inner = node;
  for (let next: Node | null = node; next; ) {
    inner = next;
    const isWrapper = /^(reference|parenthesized)_declarator$/.test(inner.type);
    next = isWrapper ? inner.lastNamedChild : inner.childForFieldName('declarator');
  }
  const [name, parent] = inner.text
    .replace(/<[^:]*>(?=::)|\s/g, '')
    .split('::')
    .reverse();
  return { name, kind, parent };
}

const withBody =
  (kind: Definition['kind']): Define =>
  (node) =>
    node.childForFieldName('body') ? { name: textOf(node, 'name'), kind } : undefined;

const prototype: Define = (node) =>
  node.childForFieldName('declarator')?.descendantsOfType('function_declarator').length
    ? declared(node, 'function')
    : undefined;

export const c: Reader = {
  definitions: {
    function_definition: (node) => declared(node, 'function'),
    declaration: (node, isUnindented) =>
      isUnindented ? (prototype(node, true) ?? declared(node, 'variable')) : undefined,
    field_declaration: prototype,
    class_specifier: withBody('class'),
    struct_specifier: withBody('class'),
    union_specifier: withBody('type'),
    enum_specifier: withBody('type'),
    type_definition: (node) => declared(node, 'type'),
    alias_declaration: named('type'),
    namespace_definition: named('module'),
    preproc_function_def: named('macro'),
    preproc_def: (node) => (textOf(node, 'value') ? { name: textOf(node, 'name'), kind: 'macro' } : undefined),
  },
  imports: {
    preproc_include: (node) => /^["<](.+)[">]$/.exec(textOf(node, 'path') ?? '')?.slice(1) ?? [],
  },
  resolve(imported, { path }, layout) {
    const beside = layout.first([posix.join(path, '..', imported)]);
    return beside.length > 0 ? beside : layout.endingIn([imported], path);
  },
};
