import { posix } from 'node:path';
import { oneLine } from '../../../core/text.js';
import type { Example, Import } from '../example.js';
import {
  ASSERT,
  type AssertionStyle,
  AVA,
  CHAI_ASSERT,
  CHAI_EXPECT,
  EXPECT,
  STRICT_ASSERT,
  TAPE,
} from './assertion-styles.js';
import { indented } from './layout.js';
import { byModule, freeName, type Site, type Writer } from './writer.js';

const MAX_TITLE_PART = 60;
const NODE_ASSERT: Import = { local: 'assert', member: 'default', from: 'node:assert/strict' };

interface Runner {
  declare: string;
  style: AssertionStyle;
  imports: Import[];
}

export const javascript: Writer = {
  habits: { indent: '  ', quote: "'", hasSemicolons: true },
  gap: '\n\n',
  tests(examples, site) {
    const runner = site.neighbour ? runnerOf(site) : firstRunner(site);
    const taken = new Set<string>();
    const tests = examples.map((example) => {
      const isTaken = (some: string) => taken.has(some) || Boolean(site.neighbour?.text.includes(some));
      const title = freeName((suffix) => titleOf(example) + suffix, isTaken, ', case ');
      taken.add(title);
      return testOf(example, title, runner, site);
    });
    if (tests.includes(undefined)) return undefined;
    const code = tests.join(this.gap);
    return { code, imports: runner.imports.filter(({ local }) => new RegExp(`\\b${local}[.(]`).test(code)) };
  },
  imports(imports, site) {
    const isModule = isEsm(site);
    return [...byModule(imports)].flatMap(([from, names]) => {
      const source = JSON.stringify(from.startsWith('/') ? relative(site.path, from) : from);
      const line = (binding: string) =>
        isModule ? `import ${binding} from ${source};` : `const ${binding} = require(${source});`;
      const isWhole = ({ member }: Import) => member === null || member === 'default' || member === '*';
      const members = names
        .filter((some) => !isWhole(some))
        .map(({ local, member }) => (local === member ? local : `${member}${isModule ? ' as' : ':'} ${local}`));
      return [
        ...names.filter(isWhole).map(({ local, member }) => line(isModule && member === '*' ? `* as ${local}` : local)),
        ...(members.length > 0 ? [line(`{ ${members.sort().join(', ')} }`)] : []),
      ];
    });
  },
};

function isEsm({ path, neighbour }: Site): boolean {
  if (/\.m[jt]s$/.test(path) || /^(import|export) /m.test(neighbour?.text ?? '')) return true;
  return neighbour ? !/\brequire\(/.test(neighbour.text) : !path.endsWith('.cjs') && path.endsWith('.ts');
}

function relative(importer: string, path: string): string {
  const way = posix.relative(posix.dirname(`/${importer}`), path) || '.';
  return (/^\.\.?(\/|$)/.test(way) ? way : `./${way}`) + (path.endsWith('/') && path !== '/' ? '/' : '');
}

function runnerOf({ neighbour, tooling }: Site): Runner {
  const { text = '', imports = [] } = neighbour ?? {};
  const importOf = (name: string) => imports.filter(({ local }) => local === name);
  const declare = /^\s*it(\.\w+)?\(/m.test(text) ? 'it' : 'test';
  const runner = (style: AssertionStyle, more: Import[] = []) => ({
    declare,
    style,
    imports: [...importOf(declare), ...more],
  });
  const from = importOf(declare)[0]?.from;
  if (from === 'ava') return runner(AVA);
  if (from === 'tape') return runner(TAPE);

  const [assert] = importOf('assert');
  const [expect] = importOf('expect');
  const isChai = /\)\s*\.to\./.test(text);
  if (/\bexpect\(/.test(text) && (expect || !isChai)) return runner(isChai ? CHAI_EXPECT : EXPECT, importOf('expect'));
  if (assert && /^(chai|vitest)$/.test(assert.from)) return runner(CHAI_ASSERT, [assert]);
  if (assert)
    return runner(assert.from.endsWith('/strict') || assert.member === 'strict' ? STRICT_ASSERT : ASSERT, [assert]);
  return !from && /\bjest\b/.test(tooling) ? runner(EXPECT) : runner(STRICT_ASSERT, [NODE_ASSERT]);
}

/** In a repository with no tests, the runner that it names, or else Node's own. */
function firstRunner({ tooling }: Site): Runner {
  const names = (runner: string) => new RegExp(`\\b${runner}\\b`).test(tooling);
  const named = (local: string, from: string, member = local) => ({ local, member, from });
  if (names('vitest'))
    return { declare: 'test', style: EXPECT, imports: [named('expect', 'vitest'), named('test', 'vitest')] };
  if (names('jest')) return { declare: 'test', style: EXPECT, imports: [] };
  if (names('mocha')) return { declare: 'it', style: STRICT_ASSERT, imports: [NODE_ASSERT] };
  if (names('ava')) return { declare: 'test', style: AVA, imports: [named('test', 'ava', 'default')] };
  if (names('tape')) return { declare: 'test', style: TAPE, imports: [named('test', 'tape', 'default')] };
  return { declare: 'test', style: STRICT_ASSERT, imports: [NODE_ASSERT, named('test', 'node:test')] };
}

function testOf(example: Example, title: string, { declare, style }: Runner, { habits }: Site): string | undefined {
  const assertion = assertionOf(example, style);
  if (!assertion) return undefined;
  const ending = style === TAPE && !example.isAsync ? ['t.end()'] : [];
  const statements = [...example.setup, ...assertion, ...ending].map((some) =>
    /;$|^(async |function|class|for|if|while|try)\b/.test(some) ? some : `${some};`,
  );
  const opening = `${declare}(${JSON.stringify(title)}, ${example.isAsync ? 'async ' : ''}(${style.passed ? 't' : ''}) => {`;
  return [opening, ...indented(statements, habits), '});'].join('\n');
}

function assertionOf({ subject, check }: Example, style: AssertionStyle): string[] | undefined {
  const standing = subject.startsWith('{') ? `(${subject})` : subject;
  switch (check.kind) {
    case 'equals':
      return [check.isPrimitive ? style.same(subject, check.value) : style.alike(subject, check.value)];
    case 'near': {
      const distance = `Math.abs(${/^[\w$.]+\([^()]*\)$/.test(subject) ? subject : `(${subject})`} - ${check.value})`;
      return [style.near?.(subject, check.value, check.places) ?? style.truthy(`${distance} < 1e-${check.places}`)];
    }
    case 'raises':
      if (!/\bawait\b/.test(subject)) return [style.throws(`() => ${standing}`, check.error)];
      return style.rejects && [style.rejects(`async () => ${standing}`, check.error)];
    case 'truthy':
      return [style.truthy(subject)];
    case 'completes':
      return [standing, ...(style.passed ? [style.passed] : [])];
  }
}

function titleOf({ subject, check, about }: Example): string {
  const plain = (code: string) => oneLine(code.replace(/^await |['"`\\\0]/g, ''), 1000);
  const call = plain(subject).length <= MAX_TITLE_PART ? plain(subject) : about.name;
  if (check.kind === 'raises') return `${call} throws${check.error ? ` ${check.error}` : ''}`;
  if (!('value' in check)) return `${call} ${check.kind === 'truthy' ? 'holds' : 'completes'}`;
  const value = plain(check.value).length <= MAX_TITLE_PART ? plain(check.value) || 'empty' : 'the expected value';
  return `${call} is ${check.kind === 'near' ? 'about ' : ''}${value}`;
}
