import { posix } from 'node:path';
import { type Define, literal, named, type Reader, textOf } from './reader.js';

const scoped =
  (kind: 'class' | 'module'): Define =>
  (node) => {
    const [name, parent] = textOf(node, 'name')?.split('::').reverse() ?? [];
    return { name, kind, parent };
  };

export const ruby: Reader = {
  definitions: {
    method: named('function'),
    singleton_method: named('method'),
    class: scoped('class'),
    module: scoped('module'),
    assignment: (node) => ({ name: textOf(node, 'left')?.match(/^[A-Z]\w*$/)?.[0], kind: 'variable' }),
  },
  imports: {
    call(node) {
      const method = textOf(node, 'method') ?? '';
      if (!/^(require|require_relative|autoload)$/.test(method)) return [];
      const names = literal(node.childForFieldName('arguments')?.lastNamedChild?.text);
      return method === 'require_relative' ? names.map((name) => `./${name}`) : names;
    },
  },
  resolve(imported, { path }, layout) {
    const file = imported.replace(/(\.rb)?$/, '.rb');
    const isOnLoadPath = (folder: string) => /^$|(^|\/)(lib|test|spec)\/$/.test(folder);
    return file.startsWith('.')
      ? layout.first([posix.join(path, '..', file)])
      : layout.endingIn([file], path, isOnLoadPath);
  },
};
