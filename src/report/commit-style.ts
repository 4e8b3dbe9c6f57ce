import { posix } from 'node:path';

const MIN_COMMITS = 3;
/** A rule that a project has only just taken up shows in this many commits. */
const LATEST = 10;
/** The share of recent commits from which a prefix counts as the rule. */
const USUAL = 0.6;
/** The same for a capital letter or a full stop, which vary more by chance. */
const NEARLY_ALWAYS = 0.75;

/** Tools write these, whatever the project's style. */
const GENERATED = /^(?:(?:Merge|Revert|Bump|Release|Version) |Initial commit|v?\d+\.\d+|Update \S+\.\w+$|fixup!)/;
const MEANS_A_FIX = /(?<![a-z])(?:bug|fix|bugfix|fixed)(?![a-z])|🐛/iu;
const PLAIN_WORD = /^\p{Lu}?\p{Ll}+(?=[\s,]|$)/u;

interface PrefixStyle {
  pattern: RegExp;
  /** The prefix for a fix to these files, if it can be told from those that were seen, commonest first. */
  choose(seen: readonly string[], paths: readonly string[]): string | undefined;
}

const labelOfAFix = (seen: readonly string[]) => seen.find((prefix) => MEANS_A_FIX.test(prefix));

/** The first that is the rule applies. */
const PREFIX_STYLES: readonly PrefixStyle[] = [
  {
    // Conventional Commits: `fix(parser): `.
    pattern: /^(?:build|chore|ci|deps|docs?|feat|fix|perf|refactor|revert|style|tests?)(?:\([^()]*\))?!?: /i,
    choose(seen, paths) {
      const type = seen.find((prefix) => /^fix/i.test(prefix))?.slice(0, 3) ?? 'fix';
      const scope = areaOf(
        seen.flatMap((prefix) => /\((.+)\)/.exec(prefix)?.[1] ?? []),
        paths,
      );
      return scope ? `${type}(${scope}): ` : `${type}: `;
    },
  },
  {
    // `BUG: `.
    pattern: /^[A-Z]{3,6}: /,
    choose: labelOfAFix,
  },
  {
    // `[Fix] ` or `[parser] `.
    pattern: /^\[[^\]]+\]:? /,
    choose: (seen, paths) => labelOfAFix(seen) ?? areaOf(seen, paths),
  },
  {
    // Gitmoji.
    pattern: /^(?:\p{Extended_Pictographic}\ufe0f?|:\w+:) /u,
    choose: (seen) => labelOfAFix(seen) ?? (seen[0]?.startsWith(':') ? ':bug: ' : '🐛 '),
  },
  {
    // `parser: `.
    pattern: /^[\w./-]+: /,
    choose: areaOf,
  },
];

/** The subject as this repository would write it, as far as its recent commits show a rule. */
export function styledSubject(subject: string, recentMessages: readonly string[], paths: readonly string[]): string {
  const recent = recentMessages.map(subjectOf).filter((line) => line && !GENERATED.test(line));
  if (recent.length < MIN_COMMITS) return subject;
  const style = PREFIX_STYLES.find(({ pattern }) =>
    [recent, recent.slice(0, LATEST)].some((lines) => shareOf(lines, (line) => pattern.test(line)) >= USUAL),
  );
  if (!style) return styledWords(subject, recent);

  const prefixOf = (line: string) => style.pattern.exec(line)?.[0] ?? '';
  const prefixed = recent.filter(prefixOf);
  const examples = prefixed.map((line) => line.slice(prefixOf(line).length));
  const chosen = style.choose(commonestFirst(prefixed.map(prefixOf)), paths);
  // A bare `fix: ` is nobody's choice of an area, and gives way to the repository's own prefix.
  const [label = ''] = /^fix: /i.exec(subject) ?? [];
  const own = label && chosen ? '' : prefixOf(subject);
  if (own || !chosen) return own + styledWords(subject.slice(own.length), examples);
  const words = subject.slice(label.length);
  return chosen + styledWords(label && !MEANS_A_FIX.test(chosen) ? `Fix "${words}"` : words, examples);
}

/** Without the number that GitHub adds when it squashes. */
export function subjectOf(message: string): string {
  const [line = ''] = message.split('\n', 1);
  return line.replace(/ \(#\d+\)/g, '').trim();
}

/** The first letter and the full stop. A name such as `parseInt` or `URL` keeps its case. */
function styledWords(words: string, examples: readonly string[]): string {
  const plain = examples.filter((example) => PLAIN_WORD.test(example));
  const isCapital = ruleOf(plain, (example) => /^\p{Lu}/u.test(example));
  const hasStop = ruleOf(examples, (example) => example.endsWith('.'));
  const cased =
    isCapital === undefined || !PLAIN_WORD.test(words)
      ? words
      : words.replace(/^./u, (letter) => (isCapital ? letter.toUpperCase() : letter.toLowerCase()));
  if (hasStop === undefined) return cased;
  return hasStop ? cased.replace(/(?<![.?!…])$/, '.') : cased.replace(/(?<!\.)\.$/, '');
}

/** Of the areas that were seen, the most exact one that names a file or folder of the first path that has any. */
function areaOf(seen: readonly string[], paths: readonly string[]): string | undefined {
  const nameOf = (area: string) => area.replace(/[[\]: ]/g, '').toLowerCase();
  for (const path of paths) {
    const { dir, name } = posix.parse(path.toLowerCase());
    const names = [path.toLowerCase(), posix.join(dir, name), name, dir, ...dir.split('/').reverse()];
    const [area] = names.flatMap((wanted) => seen.filter((other) => nameOf(other) === wanted));
    if (area) return area;
  }
  return undefined;
}

const shareOf = (lines: readonly string[], test: (line: string) => boolean) => lines.filter(test).length / lines.length;

/** `undefined` if the lines show no rule either way. */
function ruleOf(lines: readonly string[], test: (line: string) => boolean): boolean | undefined {
  if (lines.length < MIN_COMMITS) return undefined;
  const share = shareOf(lines, test);
  return Math.max(share, 1 - share) >= NEARLY_ALWAYS ? share > 0.5 : undefined;
}

function commonestFirst(items: readonly string[]): string[] {
  const timesSeen = (item: string) => items.filter((other) => other === item).length;
  return [...new Set(items)].sort((a, b) => timesSeen(b) - timesSeen(a));
}
