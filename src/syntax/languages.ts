/** Languages of one family share their operators and the names of their nodes. */
export type Family = 'javascript' | 'python';

export interface Language {
  family: Family;
  files: RegExp;
  /** A module path. */
  grammar: string;
}

const LANGUAGES: readonly Language[] = [
  { family: 'javascript', files: /\.([cm]?js|jsx)$/, grammar: 'tree-sitter-javascript/tree-sitter-javascript.wasm' },
  { family: 'javascript', files: /\.[cm]?ts$/, grammar: 'tree-sitter-typescript/tree-sitter-typescript.wasm' },
  { family: 'javascript', files: /\.tsx$/, grammar: 'tree-sitter-typescript/tree-sitter-tsx.wasm' },
  { family: 'python', files: /\.pyw?$/, grammar: 'tree-sitter-python/tree-sitter-python.wasm' },
];

export function languageOf(path: string): Language | undefined {
  return LANGUAGES.find(({ files }) => files.test(path));
}
