import { type CodeSymbol, fullName } from '../../core/code-map.js';
import type { Pace } from '../../syntax/pace.js';
import { isTestSide } from '../../toolchains/test-side.js';
import { append } from '../layout.js';
import type { Mention } from './mentions.js';
import type { Query } from './query.js';
import { around, type Evidence, type Findings, isFunction, quoted, sum } from './signal.js';
import { identifiersIn } from './words.js';

function mentioned({ files }: Evidence, mentions: readonly Mention[], why: string): Findings {
  const findings: Findings = new Map();
  for (const [index, { path, strength, line }] of mentions.entries()) {
    const file = files.get(path);
    const finding = findings.get(path) ?? { strength, why, within: [] };
    finding.strength = Math.max(finding.strength, strength);
    if (file) finding.within?.push(...around(file, line, 1 / (1 + index / 2), `${why}, at line ${line}`));
    findings.set(path, finding);
  }
  return findings;
}

export function namedPaths(evidence: Evidence): Findings {
  return mentioned(
    evidence,
    evidence.mentions.filter(({ isFrame }) => !isFrame),
    'is named in the issue',
  );
}

export function stackFrames(evidence: Evidence): Findings {
  return mentioned(
    evidence,
    evidence.mentions.filter(({ isFrame }) => isFrame),
    'is in the stack trace',
  );
}

/** Functions and classes that the issue names. A name that many files define says little about each. */
export async function definitions({ query, files }: Evidence, pace: Pace): Promise<Findings> {
  const weights = weighNames(query);
  const definers = new Map<string, Map<string, CodeSymbol[]>>();
  for (const { path, symbols } of files.values()) {
    for (const symbol of symbols) {
      const isQualified = symbol.parent !== null && weights.has(symbol.name) && weights.has(symbol.parent);
      if (!weights.has(symbol.name) || symbol.kind === 'module' || isTestSide(path)) continue;
      for (const name of isQualified ? [symbol.name, fullName(symbol)] : [symbol.name]) {
        definers.set(name, definers.get(name) ?? new Map());
        append(definers.get(name) ?? new Map(), path, symbol);
      }
    }
    await pace.breathe();
  }

  const gains = new Map<string, { symbol: CodeSymbol; strength: number }[]>();
  for (const [name, byPath] of definers) {
    const weight = Math.min(...name.split('.').map((part) => weights.get(part) ?? 0));
    for (const [path, symbols] of byPath) {
      for (const symbol of symbols) append(gains, path, { symbol, strength: weight / byPath.size / symbols.length });
    }
  }
  const findings: Findings = new Map();
  for (const [path, found] of gains) {
    found.sort((a, b) => b.strength - a.strength);
    const amount = sum(found.map(({ strength }) => strength));
    findings.set(path, {
      strength: amount / (amount + 1),
      why: `defines ${quoted(found.map(({ symbol }) => fullName(symbol)))}`,
      within: found
        .filter(({ symbol }) => isFunction(symbol))
        .map((each) => ({ ...each, why: 'is named in the issue' })),
    });
  }
  return findings;
}

/** How surely, and how centrally, the issue means each of its words as a name from the code. */
function weighNames({ title, text }: Query): Map<string, number> {
  const inTitle = new Set(identifiersIn(title));
  const asCode = new Set(text.match(/(?<=[`.:#])\w+|\b\w+(?=[`(]|\.\w|::)/g));
  return new Map(
    identifiersIn(text)
      .filter((name) => name.length > 2 || (name.length > 1 && asCode.has(name)))
      .map((name) => {
        const isCode = asCode.has(name) || /.[A-Z_]/.test(name);
        const certainty = isCode ? 1 : /^[A-Z]/.test(name) ? 0.5 : 0.1;
        return [name, certainty * (inTitle.has(name) ? 1 : 0.25)];
      }),
  );
}
