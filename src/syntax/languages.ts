/** Languages of one family share their operators and the names of their nodes. */
export type Family = 'c' | 'go' | 'java' | 'javascript' | 'php' | 'python' | 'ruby' | 'rust';

export interface Language {
  family: Family;
  files: RegExp;
  /** A module path. The build copies the file from there. */
  grammar: string;
}

const language = (family: Family, files: RegExp, name: string = family, home = name): Language => ({
  family,
  files,
  grammar: `tree-sitter-${home}/tree-sitter-${name}.wasm`,
});

const LANGUAGES: readonly Language[] = [
  language('javascript', /\.([cm]?js|jsx)$/),
  language('javascript', /\.[cm]?ts$/, 'typescript'),
  language('javascript', /\.tsx$/, 'tsx', 'typescript'),
  language('python', /\.pyw?$/),
  language('go', /\.go$/),
  language('rust', /\.rs$/),
  language('java', /\.java$/),
  language('c', /\.c$/),
  // A `.h` may be either, and the grammar of C++ reads nearly all of C.
  language('c', /\.(cc|cpp|cxx|c\+\+|C|h|hh|hpp|hxx|h\+\+|inl|ipp|tpp)$/, 'cpp'),
  language('ruby', /\.(rb|rake)$/),
  language('php', /\.php$/),
];

export function languageOf(path: string): Language | undefined {
  return LANGUAGES.find(({ files }) => files.test(path));
}
