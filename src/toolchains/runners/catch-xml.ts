import type { Finding } from './runner.js';
import { childrenNamed, descendantsOf, parseXml, type XmlElement } from './xml.js';

const CASE = /<TestSuite\b[^>]*>|<TestCase\s(?:[^">]|"[^"]*")*?(?:\/>|>.*?<\/TestCase>)/gs;
const FAULTS = ['Exception', 'Failure', 'FatalErrorCondition'];

/** The cases in the XML that Catch, Catch2 and doctest write. A crash leaves the document open, so each is read alone. */
export function readCatchXml(xml: string): Finding[] {
  let suite: string[] = [];
  const cases = new Map<string, Finding>();
  for (const [text] of xml.matchAll(CASE)) {
    const element = parseXml(text.startsWith('<TestSuite') ? text.replace(/\/?>$/, '/>') : text);
    if (!element) continue;
    const { name = '', filename = '', line } = element.attributes;
    if (element.name === 'TestSuite') suite = name ? [name] : [];
    else {
      const key = JSON.stringify([suite, name, filename, line]);
      if (cases.get(key)?.status !== 'failed')
        cases.set(key, { file: filename, titles: [...suite, name], ...outcomeOf(element) });
    }
  }
  return [...cases.values()];
}

function outcomeOf(test: XmlElement): Pick<Finding, 'status' | 'failure'> {
  const overall = childrenNamed(test, 'OverallResult', 'OverallResultsAsserts').at(-1)?.attributes ?? {};
  const success = overall.success ?? overall.test_case_success ?? String(overall.failures === '0');
  if (test.attributes.skipped === 'true') return { status: 'skipped' };
  if (success === 'true') return { status: Number(overall.skips) > 0 ? 'skipped' : 'passed' };
  const message = descendantsOf(test).flatMap(describe).join('\n');
  return { status: 'failed', failure: { message, isOwnMistake: false } };
}

function describe(element: XmlElement): string[] {
  const { name, attributes, text } = element;
  const where = `${attributes.filename}:${attributes.line}`;
  if (FAULTS.includes(name)) return [`${name}: ${text.trim()}`];
  if (name === 'Info') return [text.trim()];
  if (name !== 'Expression' || attributes.success !== 'false') return [];
  const [original, expanded] = ['Original', 'Expanded'].map((part) => childrenNamed(element, part)[0]?.text.trim());
  return [`${where}: ${attributes.type}(${original}) failed${expanded ? `: ${expanded}` : ''}`];
}
