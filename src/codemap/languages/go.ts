import { posix } from 'node:path';
import { literal, named, type Reader, textOf } from './reader.js';

export const go: Reader = {
  definitions: {
    function_declaration: named('function'),
    method_declaration: (node) => ({
      name: textOf(node, 'name'),
      kind: 'method',
      parent: textOf(node.childForFieldName('receiver')?.firstNamedChild, 'type')?.match(/\w+/)?.[0],
    }),
    type_spec: named('type'),
    type_alias: named('type'),
    const_spec: named('variable'),
    var_spec: named('variable'),
  },
  imports: {
    package_clause: () => ['.'],
    import_spec: (node) => literal(textOf(node, 'path')),
  },
  needsMentions: true,
  resolve(imported, { path, mentions }, layout) {
    const isOwnPackage = imported === '.';
    const module = isOwnPackage ? { folder: posix.dirname(path), rest: '' } : layout.packageOf('go.mod', imported);
    if (!module) return [];
    const files = layout
      .inFolder(posix.join(module.folder, module.rest))
      .filter((file) => /(?<!_test)\.go$/.test(file));
    const used = files.filter((file) => layout.topLevelNames(file).some((name) => mentions.has(name)));
    return used.length > 0 || isOwnPackage ? used : files;
  },
};
