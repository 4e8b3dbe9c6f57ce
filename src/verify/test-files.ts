import type { FileChange } from '../core/patch.js';
import { wordsOf } from '../core/text.js';
import { isTestSide } from '../toolchains/index.js';

const LOOKS_LIKE_TESTS = /\b(test|it|describe|expect)\s*[.(]|assert|\bdef test|\bfunc Test|\bexit\b/i;
const CHECK_SCRIPT =
  /(^|[/_.-])(checks?|verify|repro(duce)?|smoke|ci|setup|runner)([_.-][^/]*)?$|^(scripts?|tools?)\/run[^/]*$/i;

/**
 * A file's name and place say which side it is on, unless its text or its part in running the tests says otherwise.
 * @param harness the test command, and whatever else on the base says how tests are run
 */
export function isTestFile({ path, before, after }: FileChange, harness: string): boolean {
  const texts = [before, after].map((file) => file?.bytes.toString() ?? '');
  // `src/ab-test.js` is a feature.
  if (
    /^(src|lib|app)\/(?!.*tests?_*\/).*[_-]tests?\.\w+$/.test(path) &&
    before &&
    !texts.some((text) => LOOKS_LIKE_TESTS.test(text))
  )
    return false;
  if (isTestSide(path)) return true;
  const isAssertionHelper =
    /(^|\/)(helpers?|assertions?|matchers?)\.\w+$/.test(path) &&
    !/^(src|lib|app)\//.test(path) &&
    /\b(def|function) (assert|expect|check)\w*\(.*\bassert\b/s.test(texts[0] ?? '');
  // A script that the command names may also be the faulty program, so it must be called like a check too.
  return isAssertionHelper || (CHECK_SCRIPT.test(path) && !/^(src\/|setup\.py$)/.test(path) && names(harness, path));
}

export function names(command: string, path: string): boolean {
  return wordsOf(command).some((word) => word.replace(/^(\.|<rootDir>)\//, '') === path);
}
