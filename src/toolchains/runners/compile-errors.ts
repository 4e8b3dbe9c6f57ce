import { isTestSide } from '../test-side.js';
import type { Failure } from './runner.js';

const MESSAGE_LENGTH = 1900;

/** A file and what is wrong in it, as GCC, Clang and javac put it, as Maven does, and as Kotlin does. */
const ERROR =
  /^(?:\s*(\S[^:\n]*):\d+(?::\d+)?: (?:fatal )?error: |\[ERROR\] (\S[^:\n]*):\[\d+,\d+\] |e: (\S[^:\n]*):)(.*)/m;
const OTHER_ERROR = /^.*(undefined reference|multiple definition|CMake Error|\berror\b:|\[ERROR\])/m;
const SYNTAX_ERROR =
  /^(expected (?!class-name|type-specifier|template-name)|missing terminating|stray |unterminated|unclosed|illegal (start|character)|reached end of file|not a statement)|\bexpected$/;

/** The compiler's words from a build's log, from the first error on: the later ones often only follow from it. */
export function compileFailure(log: string): Failure {
  const error = ERROR.exec(log);
  const start = (error ?? OTHER_ERROR.exec(log))?.index ?? Math.max(0, log.length - MESSAGE_LENGTH);
  const file = error?.slice(1, 4).find(Boolean) ?? '';
  return {
    message: log.slice(start, start + MESSAGE_LENGTH),
    isOwnMistake: isTestSide(file.replace(/^\.\//, '')) && SYNTAX_ERROR.test(error?.[4] ?? ''),
  };
}
