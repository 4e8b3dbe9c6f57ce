import { posix } from 'node:path';
import type { Node } from 'web-tree-sitter';
import type { Layout } from '../layout.js';
import { type Definition, literal, named, type Reader, textOf } from './reader.js';

const EXTENSIONS = ['ts', 'tsx', 'js', 'jsx', 'mjs', 'cjs', 'mts', 'cts', 'vue', 'svelte', 'd.ts'];
const KINDS_OF_VALUES = new Map<string | undefined, Definition['kind']>([
  ['arrow_function', 'function'],
  ['function_expression', 'function'],
  ['generator_function', 'function'],
  ['class', 'class'],
]);

/** A function or class that takes its name from where it is put: `Cart.prototype.total = function () {}`. */
function assigned(node: Node, target: string, value: string, otherwise?: 'variable'): Definition | undefined {
  const kind = KINDS_OF_VALUES.get(node.childForFieldName(value)?.type) ?? otherwise;
  const path = kind && textOf(node, target)?.match(/^[\p{L}\w$#.]+$/u)?.[0];
  if (!kind || !path) return undefined;
  const [name, parent] = path
    .split('.')
    .filter((part) => !/^(module|exports|prototype|this)$/.test(part))
    .reverse();
  return { name: name ?? textOf(node.childForFieldName(value), 'name') ?? 'default', kind, parent };
}

const sourceOf = (node: Node) => literal(textOf(node, 'source'));

export const javascript: Reader = {
  definitions: {
    function_declaration: named('function'),
    generator_function_declaration: named('function'),
    function_signature: named('function'),
    method_definition: named('method'),
    class_declaration: named('class'),
    abstract_class_declaration: named('class'),
    interface_declaration: named('type'),
    type_alias_declaration: named('type'),
    enum_declaration: named('type'),
    internal_module: named('module'),
    variable_declarator: (node, isUnindented) => {
      const isOwn = isUnindented && !/^(await )?(require|import)\(/.test(textOf(node, 'value') ?? '');
      return assigned(node, 'name', 'value', isOwn ? 'variable' : undefined);
    },
    assignment_expression: (node) => assigned(node, 'left', 'right'),
    pair: (node) => assigned(node, 'key', 'value'),
    field_definition: (node) => assigned(node, 'property', 'value'),
    public_field_definition: (node) => assigned(node, 'name', 'value'),
    export_statement(node) {
      const value = node.childForFieldName('value');
      const kind = KINDS_OF_VALUES.get(value?.type);
      return kind && { name: textOf(value, 'name') ?? 'default', kind };
    },
  },
  imports: {
    import_statement: sourceOf,
    import_require_clause: sourceOf,
    export_statement: sourceOf,
    call_expression(node) {
      const callee = node.childForFieldName('function');
      const isImport = callee?.type === 'import' || (callee?.type === 'identifier' && callee.text === 'require');
      return isImport ? literal(node.childForFieldName('arguments')?.firstNamedChild?.text) : [];
    },
  },
  resolve(imported, { path }, layout) {
    if (/^\.\.?(\/|$)/.test(imported)) return inFolder(posix.dirname(path), imported, layout);
    const own = layout.packageOf('package.json', imported);
    if (own) return inFolder(own.folder, own.rest, layout);
    // What `@/` or `src/` stands for is in a bundler's settings, but it is nearly always a folder above the importer.
    const aliased = /^(?:[@~]\/|(?=src\/))(.+)/.exec(imported)?.[1];
    return aliased ? layout.endingIn(filesOf(aliased), path) : [];
  },
};

/** A package's entry is often built, so its source is looked for where sources usually are. */
function inFolder(folder: string, name: string, layout: Layout): string[] {
  return layout.first([
    ...filesOf(posix.join(folder, name)),
    ...['src', 'lib'].flatMap((sources) => filesOf(posix.join(folder, sources, name))),
  ]);
}

/** TypeScript names its files by the `.js` that they become. */
function filesOf(module: string): string[] {
  const stems = [module.replace(/\.([cm]?js|jsx)$/, ''), posix.join(module, 'index')];
  return [module, ...stems.flatMap((stem) => EXTENSIONS.map((extension) => `${stem}.${extension}`))];
}
