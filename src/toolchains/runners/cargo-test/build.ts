import { posix } from 'node:path';
import { z } from 'zod';
import { isWithin } from '../../../core/paths.js';
import { type Finding, failedFile, parseRecords } from '../runner.js';
import type { CargoReport } from './report.js';

const errorSchema = z.object({
  message: z.object({
    message: z.string(),
    rendered: z.string(),
    code: z.object({ code: z.string() }).nullable(),
    spans: z.array(z.object({ file_name: z.string(), is_primary: z.boolean() })),
  }),
});
type CompilerError = z.infer<typeof errorSchema>['message'];

const targetSchema = z.object({ kind: z.array(z.string()), src_path: z.string(), test: z.boolean().default(true) });
const metadataSchema = z.object({
  workspace_root: z.string(),
  packages: z.array(z.object({ targets: z.array(targetSchema) })),
});

/** The parser's errors have no code, and neither has a missing macro, which a test may be asking for. */
const SYNTAX_ERROR = /^(expected |unexpected |unknown start of token|unterminated )|(unclosed|closing) delimiter/;

/** Cargo runs no test unless all of them build, and which of several errors it meets is up to chance. So all fail. */
export function readBuild({ notes, files }: CargoReport): Finding[] {
  const [metadata] = parseRecords(notes, metadataSchema);
  const errors = parseRecords(notes, errorSchema).map(({ message }) => message);
  if (!metadata || errors.length === 0) return [];

  const targets = metadata.packages.flatMap((member) => member.targets).filter(({ test }) => test);
  const folders = targets.map((target) => posix.dirname(target.src_path));
  const testFiles = new Set([
    ...targets.filter(({ kind }) => kind.includes('test')).map((target) => target.src_path),
    ...files.flatMap(({ path, tests }) => (tests.size > 0 && folders.some((some) => isWithin(path, some)) ? path : [])),
  ]);
  // A library is compiled with its tests and without them, so its errors come twice.
  const message = [...new Set(errors.map(({ rendered }) => rendered))].join('');
  const broken = errors
    .filter(isSyntaxError)
    .flatMap(({ spans }) => spans.filter((span) => span.is_primary))
    .map((span) => posix.resolve(metadata.workspace_root, span.file_name));
  return [...testFiles].map((file) => failedFile(file, { message, isOwnMistake: broken.includes(file) }));
}

function isSyntaxError({ code, message }: CompilerError): boolean {
  return (code === null || message.startsWith('unterminated ')) && SYNTAX_ERROR.test(message);
}
