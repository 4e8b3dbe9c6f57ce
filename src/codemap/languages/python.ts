import type { Node } from 'web-tree-sitter';
import { atTopLevel, named, type Reader, textOf } from './reader.js';

const namesIn = (node: Node) => node.childrenForFieldName('name').map((name) => textOf(name, 'name') ?? name.text);
const below = (folder: string, name: string) => (folder && name ? `${folder}/${name}` : folder || name);
const filesOf = (module: string) => [`${module}.py`, below(module, '__init__.py')];

export const python: Reader = {
  definitions: {
    function_definition: named('function'),
    class_definition: named('class'),
    assignment: atTopLevel((node) => ({ name: textOf(node, 'left')?.match(/^\w+$/)?.[0], kind: 'variable' })),
  },
  imports: {
    import_statement: namesIn,
    import_from_statement(node) {
      const module = textOf(node, 'module_name') ?? '';
      const names = namesIn(node);
      return [names.length > 0 ? `${module} ${names.join(' ')}` : module];
    },
  },
  resolve(imported, { path }, layout) {
    const [dotted = '', ...names] = imported.split(' ');
    const dots = dotted.search(/[^.]|$/);
    const from = dots > 0 ? path.split('/').slice(0, -dots).join('/') : '';
    const module = below(from, dotted.slice(dots).replaceAll('.', '/'));
    // A folder inside a package is not on the search path: there, `import json` does not mean a `json.py` next door.
    const isRoot = (folder: string) => folder === '' || !layout.has(`${folder}__init__.py`);
    const find = (name: string) =>
      dots > 0 ? layout.first(filesOf(name)) : layout.endingIn(filesOf(name), path, isRoot);
    const submodules = names.map((name) => find(below(module, name)));
    const isModuleUsed = names.length === 0 || submodules.some((found) => found.length === 0);
    return [...submodules.flat(), ...(isModuleUsed ? find(module) : [])];
  },
};
