import { shellQuote } from '../core/text.js';
import { firstAllowed, pinnedVersion } from './interpreter-version.js';
import type { Project } from './project.js';
import type { Shell, Toolchain } from './toolchain.js';

const PREFERRED = ['3.3', '3.4', '3.2', '4.0', '3.1', '3.0', '2.7', '2.6'] as const;
const LOOKUP_TIMEOUT_MS = 120_000;
const SPEC_FILE = /(^|\/)spec\/.*_spec\.rb$/;
const TEST_FILES = '{test,spec}/**/{test_*,*_test,*_spec}.rb';
const CHORE = /cop|lint|standard|audit|reek|steep|rbs|yard|doc|cucumber/i;

/** Each framework's gem, and the library that starts it. test-unit has no runner here, so only its exit status counts. */
const LIBRARIES = { rspec: 'rspec/core', minitest: 'minitest/autorun', 'test-unit': 'test/unit' };
type Framework = keyof typeof LIBRARIES;

export const ruby: Toolchain = {
  name: 'ruby',
  markerFiles: /^(Gemfile|gems\.rb|Rakefile|[^/]+\.gemspec)$/,
  sourceFiles: /\.rb$/,
  async image(project) {
    // Bundler refuses any patch release but the one that the Gemfile names.
    const wanted = /^\s*ruby[ (]+(['"].*)/m.exec(await gemfileOf(project))?.[1] ?? '';
    const exact = /^['"](\d+\.\d+\.\d+)['"]/.exec(wanted)?.[1] ?? (await pinnedVersion(project, 'ruby'));
    const required = /required_ruby_version\s*=(.*)/.exec(await textsOf(project, /^[^/]+\.gemspec$/))?.[1] ?? '';
    return `ruby:${exact ?? firstAllowed(PREFERRED, `${wanted} ${required}`.replace(/#.*/, ''))}`;
  },
  async install(project) {
    const framework = await frameworkOf(project);
    const supply = `gem list --installed --exact ${framework} || gem install --no-document ${framework}`;
    // Gems that are already there need no registry.
    const bundle = 'bundle install --local || bundle install';
    if (await gemfileOf(project))
      return { commands: [bundle, supply], again: [`export BUNDLE_FROZEN=false; ${bundle}`] };

    const gemspec = await textsOf(project, /^[^/]+\.gemspec$/);
    if (!/^[^#\n]*\.add_\w*dependency/m.test(gemspec))
      return { commands: framework === 'rspec' ? [supply] : [], again: [] };
    const own = `printf 'source Gem.sources.to_a.first\\ngemspec path: "%s"\\n' "$PWD" >"$HOME/Gemfile"`;
    const fromGemspec = `${own} && rm -f "$HOME/Gemfile.lock" && export BUNDLE_GEMFILE="$HOME/Gemfile" && { ${bundle}; }`;
    return { commands: [fromGemspec, supply], again: [fromGemspec] };
  },
  installInputs: /(^|\/)(Gemfile(\.lock)?|gems\.(rb|locked)|[^/]+\.gemspec|\.bundle\/config)$/,
  // GEM_PATH keeps the image's gems in sight, and by its last colon, Ruby's own.
  profile: 'export GEM_PATH="$GEM_HOME:$GEM_PATH:" GEM_HOME="$HOME/.gems" PATH="$HOME/.gems/bin:$PATH"',
  async findTestCommand(project, sandbox) {
    const framework = await frameworkOf(project);
    const succeeds = async (command: string) => (await lookUp(sandbox, command)) !== null;
    // Bundler hides whatever the Gemfile does not name, a runner that was supplied included.
    const isBundled =
      (await gemfileOf(project)) &&
      (await succeeds(`bundle exec ruby -e 'require "${LIBRARIES[framework]}"; exit!(0)'`));
    const exec = isBundled ? 'bundle exec ' : '';
    if (framework === 'minitest' && project.has('bin/rails') && project.has('config/application.rb'))
      return `${exec}ruby bin/rails test`;

    const tasks = await rakeTasks(project, sandbox, exec);
    const task = (framework === 'rspec' ? ['spec', 'rspec', 'test'] : ['test', 'spec']).find((name) =>
      runsOnlyTests(tasks, name),
    );
    const compile = tasks.has('compile') ? `${exec}rake compile && ` : '';
    if (task) return `${compile}${exec}rake ${task}`;
    return compile + exec + (framework === 'rspec' ? 'rspec' : loadingCommand(framework, `Dir["${TEST_FILES}"].sort`));
  },
  commandForFiles(files) {
    const paths = files.map((file) => shellQuote(`./${file}`)).join(' ');
    const runner = files.some((file) => SPEC_FILE.test(file))
      ? 'rspec'
      : loadingCommand('minitest', 'ARGV.slice!(0..-1)');
    return `$([ -f Gemfile ] && echo bundle exec) ${runner} ${paths}`;
  },
};

function loadingCommand(framework: Framework, files: string): string {
  return `ruby -Ilib -Itest -Ispec -e 'require "${LIBRARIES[framework]}"; ${files}.each { |file| require File.expand_path(file) }'`;
}

async function gemfileOf(project: Project): Promise<string> {
  return (await project.text('Gemfile')) || project.text('gems.rb');
}

async function textsOf(project: Project, pattern: RegExp): Promise<string> {
  return (await Promise.all(project.paths.filter((path) => pattern.test(path)).map(project.text))).join('\n');
}

/** minitest comes with Ruby, and has specs too. */
async function frameworkOf(project: Project): Promise<Framework> {
  if (project.has('.rspec')) return 'rspec';
  const specs = await textsOf(project, /^spec\/(.*_spec|[^/]*helper)\.rb$/);
  if (specs && !/^\s*require[ (]+['"]minitest/m.test(specs)) return 'rspec';
  return /^class .*< Test::Unit::TestCase/m.test(await textsOf(project, /^test\/.*\.rb$/)) ? 'test-unit' : 'minitest';
}

/** Each task with its prerequisites; none if the Rakefile does not load. */
async function rakeTasks(project: Project, sandbox: Shell, exec: string): Promise<Map<string, string[]>> {
  const listing = project.has('Rakefile') ? await lookUp(sandbox, `${exec}rake --prereqs`) : null;
  const tasks = [...(listing ?? '').matchAll(/^rake (\S+)((?:\n +\S.*)*)/gm)];
  return new Map(tasks.map(([, name = '', prerequisites = '']) => [name, prerequisites.split(/\s+/).filter(Boolean)]));
}

/** A linter that comes first would keep the tests from running at all. */
function runsOnlyTests(tasks: ReadonlyMap<string, string[]>, name: string): boolean {
  return tasks.get(name)?.every((prerequisite) => !CHORE.test(prerequisite)) ?? false;
}

async function lookUp(sandbox: Shell, command: string): Promise<string | null> {
  const { exitCode, output } = await sandbox.exec(command, { timeoutMs: LOOKUP_TIMEOUT_MS });
  return exitCode === 0 ? output : null;
}
