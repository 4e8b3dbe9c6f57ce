import { posix } from 'node:path';
import { UNKNOWN_FILE } from '../../core/test-run.js';
import type { JunitCase } from './junit-xml.js';
import { type Finding, splitHeader } from './runner.js';

/** Finds the source file of a class. Of namesakes in several modules, it takes the one nearest to the path `near`. */
export type ClassFinder = (className: string, near: string) => string | undefined;

/** Frames of the test framework, the build tool and reflection. */
const FOREIGN_FRAME =
  /^\s+(at (app\/\/)?(java\.base[@/]|(org\.(junit|opentest4j|testng|gradle|apache\.maven\.surefire)|worker\.org|junit|(jdk\.internal|sun|java\.lang)\.reflect)\.).*|\.\.\. \d+ more)\n?/gm;

/** From the list of source files that a probe left among these reports. */
export function classFinderIn(reports: readonly string[]): ClassFinder {
  const list = reports.map(splitHeader).find(({ fields }) => fields[0] === 'classes')?.body ?? '';
  return classFinder(list.split('\n').filter(Boolean));
}

export function classFinder(paths: readonly string[]): ClassFinder {
  const byName = new Map<string, string[]>();
  for (const path of paths.toSorted()) {
    const { name } = posix.parse(path);
    byName.set(name, [...(byName.get(name) ?? []), path]);
  }
  return (className, near) => {
    const parts = className.replace(/\$.*/, '').split('.');
    const namesakes = byName.get(parts.at(-1) ?? '') ?? [];
    // Only by convention does a file lie in the folder of its package.
    const inPackage = namesakes.filter((path) => path.includes(`/${parts.join('/')}.`));
    const candidates = inPackage.length > 0 ? inPackage : namesakes;
    return candidates.toSorted((a, b) => sharedDepth(b, near) - sharedDepth(a, near))[0];
  };
}

function sharedDepth(path: string, other: string): number {
  const folders = other.split('/');
  return path.split('/').findIndex((folder, depth) => folder !== folders[depth]);
}

/** A file stands for its outermost class, so the titles are the nested classes and the method. */
export function placeInClass(
  { className, name }: Pick<JunitCase, 'className' | 'name'>,
  file: string | undefined,
): Pick<Finding, 'file' | 'titles'> {
  const isWholeClass = ['', className, 'initializationError', 'executionError', 'classMethod'].includes(name);
  const method = isWholeClass ? [] : [name.replace(/\(\)$/, '')];
  if (!file) return { file: UNKNOWN_FILE, titles: [className, ...method] };
  return { file, titles: isWholeClass ? [] : [...className.split('$').slice(1), ...method] };
}

export function withoutForeignFrames(finding: Finding): Finding {
  const { failure } = finding;
  return failure
    ? { ...finding, failure: { ...failure, message: failure.message.replace(FOREIGN_FRAME, '') } }
    : finding;
}
