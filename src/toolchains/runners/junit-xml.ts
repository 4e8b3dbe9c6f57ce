import { UNKNOWN_FILE } from '../../core/test-run.js';
import type { Finding } from './runner.js';
import { childrenNamed, parseXml, type XmlElement } from './xml.js';

/** What a report says about which test a result belongs to. What it leaves out is empty. */
export interface JunitCase {
  /** The name of the innermost suite. */
  suite: string;
  className: string;
  name: string;
  /** The case's own, or that of the nearest suite that names one. */
  file: string;
}

type Place = Pick<Finding, 'file' | 'titles'>;

/** A test that passed only when it was tried again has failed. */
const FAULTS = ['failure', 'error', 'flakyFailure', 'flakyError'];
const NOT_RUN = /^(notrun|disabled|skipped)$/;

/**
 * The results in a JUnit XML report; `null` if the text is not a whole one.
 * @param place for a runner that knows more about files and names than its report says
 */
export function readJunitXml(xml: string, place: (test: JunitCase) => Place = placeAsReported): Finding[] | null {
  const root = parseXml(xml);
  if (root?.name !== 'testsuite' && root?.name !== 'testsuites') return null;

  const readSuite = (suite: XmlElement, outerFile: string): Finding[] => {
    const suiteFile = suite.attributes.file ?? suite.attributes.filepath ?? outerFile;
    return childrenNamed(suite, 'testsuite', 'testcase').flatMap((child) => {
      if (child.name === 'testsuite') return readSuite(child, suiteFile);
      const { classname: className = '', name = '', file = suiteFile } = child.attributes;
      return { ...place({ suite: suite.attributes.name ?? '', className, name, file }), ...outcomeOf(child) };
    });
  };
  return readSuite(root, '');
}

export function placeAsReported({ suite, className, name, file }: JunitCase): Place {
  const group = className || suite;
  return { file: file || UNKNOWN_FILE, titles: ['', name, file].includes(group) ? [name] : [group, name] };
}

function outcomeOf(test: XmlElement): Pick<Finding, 'status' | 'failure'> {
  const faults = childrenNamed(test, ...FAULTS);
  if (faults.length > 0) {
    // CTest's failures say nothing themselves.
    const parts = faults.some(({ text }) => text.trim()) ? faults : [...faults, ...childrenNamed(test, 'system-out')];
    return { status: 'failed', failure: { message: parts.map(describe).join('\n').trim(), isOwnMistake: false } };
  }
  const isSkipped = childrenNamed(test, 'skipped').length > 0 || NOT_RUN.test(test.attributes.status ?? '');
  return { status: isSkipped ? 'skipped' : 'passed' };
}

function describe({ attributes: { message = '' }, text }: XmlElement): string {
  return (text.includes(message.trim()) ? text : `${message}\n${text}`).trim();
}
