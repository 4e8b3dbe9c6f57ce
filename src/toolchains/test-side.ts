import { posix } from 'node:path';

const JS = '[cm]?[jt]sx?';
const CODE = `(${JS}|coffee|py|rb|go|rs|php|java|kt|scala|cs|swift|dart|exs?|lua|pl|c|cc|cpp|cxx|h|hpp|sh|bash)`;
const AID = '(data|files?|cases?|fixtures?|helpers?|utils?|support|setup|resources|assets)';

/** Matches a whole name, in any letter case. */
const anyOf = (...patterns: string[]) => new RegExp(`^(${patterns.join('|')})$`, 'i');

const TEST_FOLDER = anyOf(
  '((unit|integration|functional|acceptance|regression|smoke|e2e|android)[_-]?)?tests?',
  '__(tests?|specs?|mocks|snapshots|image_snapshots|fixtures)__',
  `tests?[_-]?${AID}`,
  '.+[._-]tests',
  'e2e|cypress|\\.jest',
);
/** Inside the source folders, these are as likely to be features: a parser's spec, a library's testing kit. */
const TEST_FOLDER_OUTSIDE_SOURCE = anyOf('specs?');
const TEST_FOLDER_AT_ROOT = anyOf('testing', 'fixtures');
const SOURCE_FOLDER = anyOf('src', 'lib', 'app', 'docs?');
const DATA_FOLDER = anyOf(`_*(tests?[_-]?)?${AID}_*`, 'examples?', 'samples?');

const TEST_FILE = anyOf(
  `tests?([_-].+)?\\.${CODE}`,
  `.+[._-](unit)?tests?\\.${CODE}`,
  `.+[.-](spec|cy)\\.(${JS}|coffee)`,
  '.+_spec\\.(rb|lua|js)',
  '.+\\.(test-d\\.ts|bats|phpt)',
);
/** Here the capital is all that tells `ParserTest` from `Contest`. */
const TEST_CLASS_FILE = /^(Test[A-Z]\w*|\w*[a-z\d](Tests?|TestCase))\.(java|kt|scala|groovy|cs|php|swift|cpp)$/;

const SUPPORT_FILE = anyOf(
  `(tests?[_-]?|spec[_-])${AID}\\.(${CODE}|json|ya?ml|txt|csv|xml)`,
  `(run|setup)[_-]?tests?(\\.${CODE})?`,
  '.+\\.(snap|ambr|golden)',
  '.+\\.(fixtures?|cases|expected|testdata)\\.\\w+',
  'conftest\\.py|(site|user)customize\\.py|noxfile\\.py|\\.?pytest\\.(ini|toml)|tox\\.(ini|toml)|\\.coveragerc',
  '(jest|vitest|ava|karma|playwright|cypress|mocha|jasmine)([._-].+)?[._-](conf|config|setup|teardown|workspace)\\..+',
  '\\.(mocharc|taprc|nycrc|c8rc|rspec)(\\..+)?|mocha\\.opts|phpunit\\.xml(\\.dist)?',
  'tsconfig\\.(test|spec)\\.json|\\.env\\.test',
);

/**
 * Whether a path is a test or serves only tests: data, snapshots, helpers, hooks and runner configuration.
 * Everything else is the source side.
 */
export function isTestSide(path: string): boolean {
  const name = posix.basename(path);
  return isInTestFolder(path) || isNamedAsTest(name) || SUPPORT_FILE.test(name);
}

/** Whether a source file is likely to have tests in it, rather than to serve them. */
export function holdsTests(path: string): boolean {
  const name = posix.basename(path);
  if (SUPPORT_FILE.test(name) || foldersOf(path).some((folder) => DATA_FOLDER.test(folder))) return false;
  return isInTestFolder(path) || isNamedAsTest(name);
}

function isNamedAsTest(name: string): boolean {
  return TEST_FILE.test(name) || TEST_CLASS_FILE.test(name);
}

function isInTestFolder(path: string): boolean {
  return foldersOf(path).some(
    (folder, depth, folders) =>
      TEST_FOLDER.test(folder) ||
      (depth === 0 && TEST_FOLDER_AT_ROOT.test(folder)) ||
      (TEST_FOLDER_OUTSIDE_SOURCE.test(folder) && !folders.slice(0, depth).some((above) => SOURCE_FOLDER.test(above))),
  );
}

function foldersOf(path: string): string[] {
  return path.split('/').slice(0, -1);
}
