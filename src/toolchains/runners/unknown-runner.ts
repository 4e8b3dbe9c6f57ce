import { placeAsReported, readJunitXml } from './junit-xml.js';
import { classFinderIn, placeInClass } from './jvm-classes.js';
import { type Finding, type ReadingContext, splitHeader } from './runner.js';
import { readTapStreams } from './tap-stream.js';

/**
 * The results of a command under which no known runner reported: from the JUnit XML and TAP files that it wrote, or
 * else from TAP on its output. Nothing vouches for those, so they count only if whole and borne out by the exit status.
 */
export function readUnknownRunner(reports: readonly string[], { output, exitCode }: ReadingContext): Finding[] | null {
  const agrees = (findings: Finding[] | null) =>
    exitCode !== null && findings?.length && findings.some(({ status }) => status === 'failed') === (exitCode !== 0);
  const fromFiles = readFiles(reports);
  if (fromFiles?.length !== 0) return agrees(fromFiles) ? fromFiles : null;
  const printed = readTapStreams(output);
  return agrees(printed) ? printed : null;
}

/** `null` if one of them is damaged: the rest would pass for the whole suite. */
function readFiles(reports: readonly string[]): Finding[] | null {
  const findClass = classFinderIn(reports);
  const readings = reports.map(splitHeader).map(({ fields: [kind, path = ''], body }) => {
    if (kind !== 'report') return [];
    if (path.endsWith('.tap')) return readTapStreams(body);
    if (!body.includes('<testsuite')) return [];
    return readJunitXml(body, (test) => {
      const file = test.file ? undefined : findClass(test.className, path);
      return file ? placeInClass(test, file) : placeAsReported(test);
    });
  });
  return readings.every((findings) => findings !== null) ? readings.flat() : null;
}
