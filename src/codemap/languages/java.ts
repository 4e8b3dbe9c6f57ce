import { named, type Reader, shortenings } from './reader.js';

const nameIn = (statement: string) => statement.replace(/^(package|import)\s+(static\s)?|[\s;]/g, '');

export const java: Reader = {
  definitions: {
    class_declaration: named('class'),
    record_declaration: named('class'),
    enum_declaration: named('type'),
    interface_declaration: named('type'),
    annotation_type_declaration: named('type'),
    method_declaration: named('method'),
    constructor_declaration: named('method'),
    enum_constant: named('variable'),
  },
  imports: {
    // The classes of a file's own package need no import.
    package_declaration: (node) => [`${nameIn(node.text)}.*`],
    import_declaration: (node) => [nameIn(node.text)],
  },
  needsMentions: true,
  resolve(imported, { path, mentions }, layout) {
    const parts = imported.split('.');
    const folder = parts.slice(0, -1).join('/');
    const used =
      parts.at(-1) === '*' ? [...mentions].flatMap((name) => layout.endingIn([`${folder}/${name}.java`], path)) : [];
    const classes = shortenings(parts).filter((name) => /\/[A-Z]\w*$/.test(name));
    return [
      ...used,
      ...layout.endingIn(
        classes.map((name) => `${name}.java`),
        path,
      ),
    ];
  },
};
