import { posix } from 'node:path';
import { UNKNOWN_FILE } from '../../core/test-run.js';
import { holdsTests } from '../test-side.js';
import { readCatchXml } from './catch-xml.js';
import { readJunitXml } from './junit-xml.js';
import { type Finding, type ReadingContext, type Runner, splitHeader } from './runner.js';

/** The file that defines the test, or is named like the program, of this name. */
type Locator = (name: string) => string;

const DEFINITION = /^\.\/(.+?):\s*\w+\s*\(\s*(?:(\w+)\s*,\s*(\w+)\s*\)|[^"]*"((?:[^"\\]|\\.)*)")/;

export const ctest: Runner = {
  name: 'ctest',
  probes: ['wrap/ctest.sh', 'ctest/cases.cmake', 'ctest/cases.sh'],
  programs: ['ctest'],
  read(reports, context) {
    const parts = reports.map(splitHeader);
    const ofKind = (kind: string) => parts.filter(({ fields }) => fields[0] === kind);
    const locate = locatorFor(ofKind('sources')[0]?.body ?? '');
    const casesByEntry = new Map(
      ofKind('cases').map(({ fields, body }) => [fields[1], readCases(body, locate, context)]),
    );
    const runs = ofKind('entries').flatMap(({ body }) => {
      const entries = readJunitXml(body, ({ name }) => ({ file: locate(name), titles: [name] }));
      return entries ? [entries] : [];
    });
    if (runs.length === 0) return null;
    return runs
      .flat()
      .sort((a, b) => String(a.titles).localeCompare(String(b.titles), 'en'))
      .flatMap((entry) => withCases(entry, casesByEntry.get(entry.titles[0])));
  },
};

/** What is left of an entry whose cases are known is whether it failed in a way that none of them explains. */
function withCases(entry: Finding, cases: Finding[] | undefined): Finding[] {
  if (!cases) return [entry];
  const titles = [...entry.titles, 'apart from its cases'];
  const isExplained = cases.some(({ status }) => status === 'failed');
  return [...cases, isExplained ? { file: entry.file, titles, status: 'passed' } : { ...entry, titles }];
}

function readCases(xml: string, locate: Locator, { clean }: ReadingContext): Finding[] {
  const cases = readJunitXml(xml, ({ file, className, name }) => ({ file, titles: [`${className}.${name}`] }));
  return (cases ?? readCatchXml(xml)).map((test) => {
    const isInTree = clean(test.file) !== test.file;
    return isInTree ? test : { ...test, file: locate(test.titles.at(-1) ?? '') };
  });
}

/** @param list paths, and lines that define a test with their path in front */
function locatorFor(list: string): Locator {
  const definitions = new Map<string, string>();
  const programs = new Map<string, string>();
  const plain = (name: string) => name.toLowerCase().replace(/^tests?[_.-]|[_.-]?tests?$|[^a-z\d]/g, '');
  for (const line of list.split('\n').sort().reverse()) {
    const [, file, suite, name, title] = DEFINITION.exec(line) ?? [];
    if (file) definitions.set(title?.replace(/\\(.)/g, '$1') ?? `${suite}.${name}`, file);
    else if (!line.includes(':') && holdsTests(line.slice(2)))
      programs.set(plain(posix.parse(line).name), line.slice(2));
  }
  // GoogleTest puts instances and parameters around a name: `Small/Sum.Adds/0`, `Sum/1.Adds`.
  const undecorated = (name: string) => /(\w+?)(?:\/\d+)?(\.\w+)/.exec(name)?.slice(1).join('') ?? name;
  return (name) =>
    definitions.get(name.replace(/^\s*Scenario: /, '')) ??
    definitions.get(undecorated(name)) ??
    programs.get(plain(name)) ??
    UNKNOWN_FILE;
}
