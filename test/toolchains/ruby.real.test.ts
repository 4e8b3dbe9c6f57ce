import { expect, it } from '@jest/globals';
import { runTests } from '../../src/toolchains/run-tests.js';
import { describeNeeding } from '../support/needs.js';
import { verifiesFixture } from '../support/toolchain-story.js';
import { baselineOf } from './baseline.js';
import { LIMIT, messageFor, run, sandboxOf, statuses } from './project.js';

const SPEC = `
RSpec.shared_examples('a list') { it('is empty') {} }
RSpec.describe 'Sum' do
  it('fails') { expect(1).to eq 2 }
  it('slips') { nope }
  it('asks for a class') { Nope }
  xit('waits') {}
  context 'of "two"' do
    it { expect(1).to eq 1 }
    include_examples 'a list'
  end
  it('starts a runner') { expect(system('rspec inner.rb')).to be true }
end`;

const TESTS = `
require 'minitest/autorun'
require_relative 'shared'
class SumTest < Minitest::Test
  include Shared
  def test_fails; assert_equal 1, 2; end
  def test_slips; nope; end
  def test_waits; skip; end
end
describe 'Sum' do
  it('adds') { flunk }
  it('adds') { pass }
end`;
const RAKEFILE = `require 'rake/testtask'\nRake::TestTask.new { |task| task.pattern = 'test/*_test.rb' }`;
const minitest = (name: string, body: string) =>
  `require 'minitest/autorun'\nclass ${name} < Minitest::Test\n  def test_it; ${body}; end\nend`;

describeNeeding('ruby', 'Ruby', () => {
  it('takes an issue to a verified fix with Bundler, Rake and RSpec', () => verifiesFixture('ruby'));

  it('reads every example of RSpec, past --fail-fast and files that do not load', async () => {
    const result = await run('rspec --fail-fast --order random', {
      'inner.rb': `RSpec.describe('inner') { it('passes') {} }`,
      'spec/a_spec.rb': SPEC,
      'spec/require_spec.rb': `require 'nope'`,
      'spec/syntax_spec.rb': 'def f(',
    });
    expect(statuses(result)).toEqual({
      'spec/a_spec.rb::Sum > fails': 'failed',
      'spec/a_spec.rb::Sum > slips': 'own mistake',
      'spec/a_spec.rb::Sum > asks for a class': 'failed',
      'spec/a_spec.rb::Sum > waits': 'skipped',
      'spec/a_spec.rb::Sum > starts a runner': 'passed',
      'spec/a_spec.rb::Sum > of "two" > it { expect(1).to eq 1 }': 'passed',
      'spec/a_spec.rb::Sum > of "two" > is empty': 'passed',
      'spec/require_spec.rb': 'failed',
      'spec/syntax_spec.rb': 'own mistake',
    });
    expect(messageFor(result, 'spec/a_spec.rb::Sum > fails')).toMatch(/expected: 2.*\n {2}spec\/a_spec\.rb:4/s);
  });

  it('fails every spec file when their helper does not load', async () => {
    const result = await run('rspec -r spec_helper', { 'spec/spec_helper.rb': 'Nope', 'spec/a_spec.rb': '' });
    expect(statuses(result)).toEqual({ 'spec/a_spec.rb': 'failed' });
  });

  it('reads every test of minitest under Rake, past files that do not load', async () => {
    const result = await run('rake test', {
      Rakefile: RAKEFILE,
      'test/shared.rb': 'module Shared; def test_shared; end; end',
      'test/a_test.rb': `require 'nope'`,
      'test/b_test.rb': TESTS,
      'test/syntax_test.rb': 'def f(',
    });
    expect(statuses(result)).toEqual({
      'test/a_test.rb': 'failed',
      'test/b_test.rb::SumTest > test_shared': 'passed',
      'test/b_test.rb::SumTest > test_fails': 'failed',
      'test/b_test.rb::SumTest > test_slips': 'own mistake',
      'test/b_test.rb::SumTest > test_waits': 'skipped',
      'test/b_test.rb::Sum > adds': 'failed',
      'test/b_test.rb::Sum > adds (2)': 'passed',
      'test/syntax_test.rb': 'own mistake',
    });
  });

  it.each([
    ['ruby a_test.rb', { 'a_test.rb': minitest('A', 'exit!(0)') }, 'a_test.rb'],
    ['ruby a_test.rb', { 'a_test.rb': `require 'minitest/autorun'\nNope` }, 'a_test.rb'],
    ['rspec', { 'spec/a_spec.rb': `RSpec.describe('A') { it('ends') { exit!(0) } }` }, 'spec/a_spec.rb'],
  ])('fails a file that ends the process of `%s` (%#)', async (command, files, file) => {
    expect(statuses(await run(command, files))).toEqual({ [file]: 'failed' });
  });

  it('runs only the chosen files', async () => {
    const mark = `File.write('ran', '')`;
    const sandbox = await sandboxOf({
      Rakefile: RAKEFILE,
      'test/a_test.rb': minitest('A', 'pass'),
      'test/b_test.rb': minitest('B', mark),
      'spec/b_spec.rb': mark,
    });
    const result = await runTests(sandbox, 'rspec && rake test', { ...LIMIT, only: ['test/a_test.rb'] });
    expect(statuses(result)).toEqual({ 'test/a_test.rb::A > test_it': 'passed' });
    expect(await sandbox.workspace.read('ran', 10)).toBeNull();
  });

  it('gives a repository with no tests an empty list', async () => {
    expect((await baselineOf({ 'lib/sum.rb': '' })).run.tests).toEqual([]);
  });

  it("installs a gemspec's dependencies, and passes over a task that lints first", async () => {
    const { run } = await baselineOf({
      'sum.gemspec': `Gem::Specification.new('sum', '1') { |s| s.summary = 's'; s.authors = ['a']\ns.add_dependency 'rake' }`,
      Rakefile: `${RAKEFILE}\ntask(:rubocop) { abort }\ntask test: :rubocop`,
      'test/a_test.rb': minitest('A', 'pass'),
    });
    expect(statuses(run)).toEqual({ 'test/a_test.rb::A > test_it': 'passed' });
  });
});
