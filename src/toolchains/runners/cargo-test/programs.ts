import { posix } from 'node:path';
import { type Finding, failedFile, unfinished } from '../runner.js';
import { type CargoReport, notesOf, outputsByTest, parseLog, type SourceFile, withoutNoise } from './report.js';

const DOC_TEST = /^(.+?) - (?:(.*) )?\(line (\d+)\)$/;

/** A program with the standard harness: a crate's unit tests, or one integration test. */
export function readHarness({ notes, files, log, output }: CargoReport): Finding[] {
  const pending = new Set(notesOf(notes, 'test'));
  const fileOf = fileFinder(files, [...pending]);
  const outputs = outputsByTest(output);
  const findings = parseLog(log).flatMap(({ status, text }): Finding[] => {
    const name = text.slice(text.lastIndexOf(' ') + 1);
    if (!pending.delete(name)) return [];
    const finding = { file: fileOf(name), titles: name.split('::'), status };
    if (status !== 'failed') return [finding];
    const printed = outputs.get(name) ?? '';
    const reason = text.slice(0, -name.length).trim();
    return [failing(finding, printed.includes(reason) ? printed : `${reason}\n${printed}`)];
  });
  // Tests start in the order of the list, so the first that never ended is one that hung.
  const [running] = pending;
  return [
    ...findings.sort((a, b) => (a.titles.join() < b.titles.join() ? -1 : 1)),
    ...[...pending].map((name) => failedFile(fileOf(name), unfinished(running))),
  ];
}

/** A program with a harness of its own, which counts as one test. */
export function readProgram({ files: [root], exitCode, output }: CargoReport): Finding[] {
  if (!root) return [];
  const finding: Finding = { file: root.path, titles: ['main'], status: 'passed' };
  if (exitCode === 0) return [finding];
  return [failing(finding, exitCode === null ? unfinished().message : withoutNoise(output))];
}

export function readDocTests({ notes, files: [root], exitCode, log, output }: CargoReport): Finding[] {
  const [folder = ''] = notesOf(notes, 'folder');
  const outputs = outputsByTest(output);
  const tests = parseLog(log).flatMap(({ status, text }) => {
    // Only the heading of a failure's output shows where the harness's reason ends and a path with spaces begins.
    const name = outputs.has(text) ? text : ([...outputs.keys()].find((some) => text.endsWith(` ${some}`)) ?? text);
    const [, path, item, line] = DOC_TEST.exec(name) ?? [];
    if (!path) return [];
    const finding = { file: posix.resolve(folder, path), titles: [item ? `${item} (doc)` : '(doc)'], status };
    return [{ line: Number(line), finding: status === 'failed' ? failing(finding, outputs.get(name) ?? '') : finding }];
  });
  // Lines move with every edit, so they only put the examples of one item in order.
  const findings = tests.sort((a, b) => a.line - b.line).map(({ finding }) => finding);
  if (!root || exitCode === 0 || (exitCode !== null && findings.some(({ status }) => status === 'failed')))
    return findings;
  const failure = exitCode === null ? unfinished('a doc test') : { message: withoutNoise(output), isOwnMistake: false };
  return [...findings, failedFile(root.path, failure)];
}

function failing(finding: Finding, message: string): Finding {
  return { ...finding, status: 'failed', failure: { message, isOwnMistake: false } };
}

/** Finds a test's file by its modules. Where `#[path]` or `include!` has put it elsewhere, its function gives it away. */
function fileFinder(files: readonly SourceFile[], names: readonly string[]): (name: string) => string {
  const [root = { path: '', tests: new Set<string>() }, ...others] = files;
  const moduleOf = (path: string) => posix.relative(posix.dirname(root.path), path).replace(/(\/mod)?\.rs$/, '');
  const modules = new Map(others.map((file) => [moduleOf(file.path), file]));
  function placeOf(name: string) {
    const parts = name.replaceAll('r#', '').split('::');
    const file = parts.map((_, depth) => modules.get(parts.slice(0, depth).join('/'))).findLast(Boolean) ?? root;
    return { file, parts, isDefined: file.tests.has(parts.at(-1) ?? '') };
  }
  const inPlace = new Set(names.map(placeOf).flatMap(({ file, isDefined }) => (isDefined ? file : [])));
  const strays = others.filter((file) => file.tests.size > 0 && !inPlace.has(file));

  return (name) => {
    const { file, parts, isDefined } = placeOf(name);
    const definers = isDefined ? [] : strays.filter(({ tests }) => tests.has(parts.at(-1) ?? ''));
    const namedAlike = definers.find(({ path }) => posix.basename(path).startsWith(parts.at(-3) ?? parts[0] ?? ''));
    return (namedAlike ?? definers[0] ?? file).path;
  };
}
