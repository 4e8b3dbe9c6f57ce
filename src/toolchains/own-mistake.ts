/** Each finds the file in which an undefined name or a syntax error arose, in what Node or Python prints. */
const ORIGINS = [
  /^\s*ReferenceError: .* is not defined\n\s+at (?:.* \()?(\S+?):\d+:\d+/m,
  /^(\S+):\d+\n.*\n.*\n\nSyntaxError: (?!.*(?:export|requested module))/m,
  /File "([^"]+)", line \d+.*\n(?: {4}.*\n)*(?:NameError|SyntaxError|IndentationError):/,
];

/** For a command that reports no tests: whether it failed through a slip in one of these files. */
export function showsMistakeIn(output: string, paths: readonly string[]): boolean {
  const origins = ORIGINS.flatMap((pattern) => pattern.exec(output)?.[1] ?? []);
  return origins.some((origin) => paths.some((path) => origin === path || origin.endsWith(`/${path}`)));
}
