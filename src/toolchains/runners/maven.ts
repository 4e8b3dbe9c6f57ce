import { compileFailure } from './compile-errors.js';
import { readJunitXml } from './junit-xml.js';
import { type ClassFinder, classFinderIn, placeInClass, withoutForeignFrames } from './jvm-classes.js';
import { buildResult, type Finding, type Runner, splitHeader, unfinished } from './runner.js';

const BROKEN_BUILD = /^\[ERROR\] (COMPILATION ERROR|Failed to execute goal .*Compilation (failure|error))/m;
const CRASHED = /^\[ERROR\] Crashed tests:\n((?:\[ERROR\] [\w.$]+\n)+)/gm;

export const maven: Runner = {
  name: 'maven',
  probes: ['wrap/mvn.sh'],
  programs: ['mvn'],
  read(reports, { clean, exitCode }) {
    const parts = reports.map(splitHeader);
    const ofKind = (kind: string) => parts.filter(({ fields }) => fields[0] === kind);
    const findClass = classFinderIn(reports);
    const logs = ofKind('log').map(({ body }) => clean(body));
    const log = logs.join('');
    const tests = [
      ...ofKind('report').flatMap(({ fields, body }) => readReport(body, fields[1] ?? '', findClass)),
      ...unfinishedClasses(log, exitCode === null).map((className): Finding => {
        const place = placeInClass({ className, name: '' }, findClass(className, ''));
        return { ...place, status: 'failed', failure: unfinished() };
      }),
    ];
    const hasSucceeded = ofKind('status').some(({ fields }) => fields[1] === '0');
    if (!hasSucceeded && BROKEN_BUILD.test(log)) return [buildResult(compileFailure(log)), ...tests];
    return hasSucceeded || tests.length > 0 ? [buildResult(null), ...tests] : null;
  },
};

function readReport(xml: string, path: string, findClass: ClassFinder): Finding[] {
  const findings = readJunitXml(xml, (test) => {
    // A class may report under its display name, or under that of the class that it inherits the test from.
    const file = findClass(test.className, path) ?? findClass(/TEST-([^/]+)\.xml$/.exec(path)?.[1] ?? '', path);
    return placeInClass(test, file);
  });
  return findings?.map(withoutForeignFrames) ?? [];
}

/** Surefire writes no report for a class that ends the JVM or never ends. */
function unfinishedClasses(log: string, hasHung: boolean): string[] {
  const crashed = [...log.matchAll(CRASHED)].flatMap(([, lines = '']) => lines.match(/[\w.$]+$/gm) ?? []);
  const last = [...log.matchAll(/^(?:\[\w+\] )?(?:Running ([\w.$]+)$|Tests run: )/gm)].at(-1)?.[1];
  return [...new Set(hasHung && last ? [...crashed, last] : crashed)];
}
