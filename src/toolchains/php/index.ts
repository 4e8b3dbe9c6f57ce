import { posix } from 'node:path';
import { shellQuote } from '../../core/text.js';
import { firstAllowed, pinnedVersion } from '../interpreter-version.js';
import type { Project } from '../project.js';
import type { Toolchain } from '../toolchain.js';
import { composer, type Manifest, readManifest, supplyComposer, TOOLS } from './composer.js';
import { testSteps } from './test-script.js';

const PREFERRED = ['8.3', '8.4', '8.2', '8.5', '8.1', '8.0', '7.4', '7.3', '7.2'] as const;
const SETTINGS_FILES = ['phpunit.xml', 'phpunit.dist.xml', 'phpunit.xml.dist'];
const TEST_CLASS = /Test\.php$/;
const BRINGS_PHPUNIT = /^(phpunit\/phpunit|pestphp\/pest)$/;
/** The `php-script` runner knows a test by these options. */
const WITH_ASSERTIONS = 'php -d zend.assertions=1 -d assert.exception=1';

export const php: Toolchain = {
  name: 'php',
  markerFiles: /^(composer\.json|phpunit(\.dist\.xml|\.xml(\.dist)?))$/,
  sourceFiles: /\.php$/,
  async image(project) {
    const { require, config } = await readManifest(project);
    const pinned = /^\d+\.\d+/.exec((await pinnedVersion(project, 'php')) ?? '')?.[0];
    // The platform setting is what the lock file was made for. Composer's `~` is the pessimistic operator.
    const constraint =
      /^\d+\.\d+/.exec(config.platform?.php ?? '')?.[0] ?? String(require.php ?? '').replaceAll('~', '~>');
    return `php:${pinned ?? firstAllowed(PREFERRED, constraint)}-cli`;
  },
  async install(project) {
    const manifest = await readManifest(project);
    const packages = Object.keys({ ...manifest.require, ...manifest['require-dev'] }).filter((name) =>
      name.includes('/'),
    );
    const needsRunner = (await usesPhpunit(project)) && !packages.some((name) => BRINGS_PHPUNIT.test(name));
    const needsVendor =
      packages.length > 0 || Object.keys({ ...manifest.autoload, ...manifest['autoload-dev'] }).length > 0;
    if (!needsVendor && !needsRunner) return { commands: [], again: [] };

    const supply = `command -v phpunit || ${composer(`global require ${shellQuote(await phpunitFor(project))}`)}`;
    const commands = [
      ...(await supplyComposer()),
      ...(needsVendor ? [composer('install')] : []),
      ...(needsRunner ? [supply] : []),
    ];
    if (!needsVendor) return { commands, again: [], isPresent: 'command -v phpunit' };
    // `install` keeps to a lock file that has fallen behind, at most with a warning.
    const isLockFresh = 'composer validate --quiet --no-check-all --no-check-publish --check-lock';
    return { commands, again: [`if ${isLockFresh}; then ${composer('install')}; else ${composer('update')}; fi`] };
  },
  supplyTools: async (_, setup) => (/\bcomposer\b/.test(setup) ? supplyComposer() : []),
  installInputs: /(^|\/)composer\.(json|lock)$/,
  profile: `export COMPOSER_HOME="$HOME/.composer" COMPOSER_NO_AUDIT=1 PATH="$PWD/vendor/bin:$PATH:${TOOLS}:$HOME/.composer/vendor/bin"`,
  offlineEnv: { COMPOSER_DISABLE_NETWORK: '1' },
  async findTestCommand(project) {
    const manifest = await readManifest(project);
    const script = testSteps(manifest.scripts);
    const steps = script.length > 0 ? script : [await runnerCommand(project, manifest)];
    return [...preparation(manifest), ...steps].join(' && ');
  },
  commandForFiles(files) {
    const paths = files.map((file) => shellQuote(`./${file}`)).join(' ');
    return eachScript(paths, `$(grep -q TestCase "$test" && echo phpunit || echo ${WITH_ASSERTIONS})`);
  },
};

async function usesPhpunit(project: Project): Promise<boolean> {
  if (SETTINGS_FILES.some((name) => project.has(name))) return true;
  const tests = await Promise.all(project.paths.filter((path) => TEST_CLASS.test(path)).map(project.text));
  return tests.some((text) => /\bPHPUnit[\\_]/.test(text));
}

/** The version that the settings were written for. 9 still takes the annotations and providers of older suites. */
async function phpunitFor(project: Project): Promise<string> {
  const settings = (await Promise.all(SETTINGS_FILES.map(project.text))).join('');
  const major = /\/(1\d)\.\d+\/phpunit\.xsd/.exec(settings)?.[1] ?? (/<source\b/.test(settings) ? '10' : '9');
  return `phpunit/phpunit:^${major}`;
}

function preparation({ config, autoload, ...manifest }: Manifest): string[] {
  const programs = config['bin-dir'] ?? (config['vendor-dir'] && posix.join(config['vendor-dir'], 'bin'));
  // These are listed when the autoloader is written, so it would not know a class that a patch adds or moves.
  const hasClassMap = 'classmap' in autoload || 'classmap' in manifest['autoload-dev'];
  return [
    ...(programs ? [`export PATH="$PWD"/${shellQuote(programs)}:"$PATH"`] : []),
    ...(hasClassMap ? ['composer dump-autoload --quiet --no-scripts'] : []),
  ];
}

async function runnerCommand(project: Project, manifest: Manifest): Promise<string> {
  if ('pestphp/pest' in manifest['require-dev']) return 'pest';
  if (SETTINGS_FILES.some((name) => project.has(name))) return 'phpunit';
  if (!(await usesPhpunit(project))) {
    // Asking for the version shows that the tests can run, even where there are none yet.
    const scripts =
      'tests/test*.php tests/*[_-]test.php tests/*Test.php test/test*.php test/*[_-]test.php test/*Test.php';
    return `${WITH_ASSERTIONS} --version && ${eachScript(scripts, WITH_ASSERTIONS)}`;
  }
  const folders = new Set(
    project.paths.filter((path) => TEST_CLASS.test(path)).map((path) => /^(.+?)\//.exec(path)?.[1] ?? '.'),
  );
  const autoloader = posix.join(manifest.config['vendor-dir'] ?? 'vendor', 'autoload.php');
  const bootstrap = Object.keys(manifest.autoload).length > 0 ? `--bootstrap ${shellQuote(`./${autoloader}`)} ` : '';
  return `phpunit ${bootstrap}${shellQuote(folders.size === 1 ? `./${[...folders]}` : '.')}`;
}

function eachScript(paths: string, program: string): string {
  return `(status=0; for test in ${paths}; do [ ! -f "$test" ] || ${program} "$test" || status=1; done; exit $status)`;
}
