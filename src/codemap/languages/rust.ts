import { posix } from 'node:path';
import type { Layout } from '../layout.js';
import { expandGroups, named, type Reader, shortenings, textOf } from './reader.js';

/** To the grammar, the items in `some_macro! { ... }` are mere tokens. */
const MACRO_AROUND_ITEMS = /^[ \t]*\w+! \{(?=\s{1,200}(pub\b|fn |mod |use |impl\b|struct |enum |#\[|\/\/))/gm;

const filesOf = (module: string) => [
  `${module}.rs`,
  ...['mod', 'lib', 'main'].map((root) => posix.join(module, `${root}.rs`)),
];

export const rust: Reader = {
  simplify: (text) => text.replace(MACRO_AROUND_ITEMS, 'mod __ {'),
  definitions: {
    function_item: named('function'),
    function_signature_item: named('function'),
    struct_item: named('type'),
    enum_item: named('type'),
    union_item: named('type'),
    trait_item: named('type'),
    type_item: named('type'),
    const_item: named('variable'),
    static_item: named('variable'),
    macro_definition: named('macro'),
    impl_item: (node) => ({ name: textOf(node, 'type')?.match(/\b[A-Z]\w*|\w+$/)?.[0], kind: 'scope' }),
    mod_item(node) {
      const name = textOf(node, 'name');
      return node.childForFieldName('body') && name !== '__' ? { name, kind: 'module' } : undefined;
    },
  },
  imports: {
    mod_item: (node) => (node.childForFieldName('body') ? [] : [`self::${textOf(node, 'name')}`]),
    // In a module within the file, such as its tests, `super::*` is the file itself.
    use_declaration: (node) =>
      expandGroups(textOf(node, 'argument') ?? '').filter((used) => used !== 'super::*' || !node.startPosition.column),
  },
  resolve(imported, { path }, layout) {
    const [head = '', ...rest] = imported.split('::').filter(Boolean);
    const own = posix.normalize(path.replace(/(^|\/)(mod|lib|main)\.rs$|\.rs$/, ''));
    const crate = head === 'crate' ? sourcesAbove(path, layout) : crateNamed(head, layout);
    const steps = (crate ? rest : [head, ...rest]).map((part) => ({ self: '.', super: '..' })[part] ?? part);
    const modules = shortenings(steps).map((module) => posix.join(crate ?? own, module));
    return layout.first([...modules, ...(crate ? [crate] : [])].flatMap(filesOf));
  },
};

function crateNamed(name: string, layout: Layout): string | undefined {
  const crate = layout.packageOf('Cargo.toml', name) ?? layout.packageOf('Cargo.toml', name.replaceAll('_', '-'));
  return crate && posix.join(crate.folder, 'src');
}

/** The folder of the crate's root file. */
function sourcesAbove(path: string, layout: Layout): string {
  const folders = shortenings(path.split('/').slice(0, -1));
  return folders.find((folder) => layout.has(`${folder}/lib.rs`) || layout.has(`${folder}/main.rs`)) ?? '.';
}
