import { posix } from 'node:path';
import type { Node } from 'web-tree-sitter';
import { expandGroups, named, type Reader } from './reader.js';

/** Takes `__DIR__ . '/a.php'` and `'a.php'` alike as relative to the file. */
const included = (node: Node) =>
  /['"]([^'"$]+\.php)['"]\)?$/
    .exec(node.text)
    ?.slice(1)
    .map((file) => `./${file}`) ?? [];

export const php: Reader = {
  definitions: {
    function_definition: named('function'),
    method_declaration: named('method'),
    class_declaration: named('class'),
    trait_declaration: named('class'),
    interface_declaration: named('type'),
    enum_declaration: named('type'),
    const_element: (node) => ({ name: node.firstNamedChild?.text, kind: 'variable' }),
  },
  imports: {
    // The classes of a file's own namespace need no import.
    namespace_definition: () => ['*'],
    namespace_use_declaration: (node) => expandGroups(node.text.replace(/^use\s+((function|const)\s)?|;$/g, '')),
    require_expression: included,
    require_once_expression: included,
    include_expression: included,
    include_once_expression: included,
  },
  needsMentions: true,
  resolve(imported, { path, mentions }, layout) {
    if (imported.startsWith('.')) return layout.first([posix.join(path, '..', imported), posix.normalize(imported)]);
    if (imported === '*')
      return layout.inFolder(posix.dirname(path)).filter((file) => mentions.has(posix.basename(file, '.php')));

    // Composer maps the first parts of a namespace to a folder, and the rest to the path below it.
    const parts = imported.split('\\').filter(Boolean);
    const tails = parts.map((_, dropped) => `${parts.slice(dropped).join('/')}.php`);
    const isSourceRoot = (folder: string) => /^$|(^|\/)(src|lib|app|tests?)\/$/.test(folder);
    return layout.endingIn(tails, path, isSourceRoot);
  },
};
