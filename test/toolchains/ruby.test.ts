import { expect, it } from '@jest/globals';
import { ruby } from '../../src/toolchains/ruby.js';
import { projectWith } from './node/project.js';

it.each<[Record<string, string>, string]>([
  [{}, '3.3'],
  [{ '.ruby-version': 'ruby-3.2.2\n' }, '3.2.2'],
  [{ '.ruby-version': 'jruby-9.4.0' }, '3.3'],
  [{ '.tool-versions': 'ruby 3.4' }, '3.4'],
  [{ '.ruby-version': '3.1', Gemfile: `ruby '3.1.4'` }, '3.1.4'],
  [{ Gemfile: `ruby '~> 3.1.0'` }, '3.1'],
  [{ 'a.gemspec': `s.required_ruby_version = ['>= 2.5', '< 3']` }, '2.7'],
])('takes %j for ruby:%s', async (files, version) => {
  expect(await ruby.image(projectWith(files))).toBe(`ruby:${version}`);
});

it.each([
  ['RSpec.describe A', /gem install .* rspec/],
  [`require 'minitest/autorun'`, /^$/],
])('supplies RSpec only where the specs are its own (%s)', async (spec, commands) => {
  expect((await ruby.install(projectWith({ 'spec/a_spec.rb': spec }))).commands.join()).toMatch(commands);
});
