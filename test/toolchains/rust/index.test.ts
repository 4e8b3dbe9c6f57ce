import { describe, expect, it } from '@jest/globals';
import type { Sandbox } from '../../../src/core/ports/sandbox.js';
import { projectOf } from '../../../src/toolchains/project.js';
import { rust } from '../../../src/toolchains/rust/index.js';
import { treeOf } from '../../support/trees.js';
import { LIMIT, sandboxOf } from '../project.js';

type Files = Record<string, string>;

const projectWith = async (files: Files) => projectOf(await treeOf(files));
const crate = (name: string, rest = '') => `[package]\nname = "${name}"\n${rest}\n`;

/** In a sandbox where every build succeeds, apart from those that match. */
async function commandFor(files: Files, fails = /^$/) {
  const exec: Sandbox['exec'] = async (command) => ({
    exitCode: Number(fails.test(command)),
    output: '',
    durationMs: 0,
  });
  return rust.findTestCommand(await projectWith(files), { exec } as Sandbox);
}

const WORKSPACE = {
  'Cargo.toml': `[workspace]\nmembers = ["crates/*"]\nexclude = ["crates/old"]
[workspace.dependencies]\ncore = { path = "crates/core" }`,
  'crates/core/Cargo.toml': crate('core'),
  'crates/core/fuzz/Cargo.toml': crate('fuzz'),
  'crates/old/Cargo.toml': crate('old'),
  'crates/cli/Cargo.toml': crate(
    'cli',
    '[dependencies]\ncore.workspace = true\n[target."cfg(unix)".dev-dependencies]\nkit = { path = "../../kit" }',
  ),
  'kit/Cargo.toml': crate('kit'),
};

it.each<[string, Files, string]>([
  ['an old rust-version as a minimum', { 'Cargo.toml': crate('a', 'rust-version = "1.56"') }, '1.95'],
  ['a rust-version past the default', { 'Cargo.toml': '[workspace.package]\nrust-version = "1.101.1"' }, '1.101'],
  ['a toolchain file', { 'rust-toolchain.toml': '[toolchain]\nchannel = "1.78.0"' }, '1.78.0'],
  ['a toolchain file of one line', { 'rust-toolchain': '1.80\n' }, '1.80'],
  ['the default for a channel', { 'rust-toolchain': 'nightly' }, '1.95'],
  ['nothing from nonsense', { 'Cargo.toml': '[[[', 'rust-toolchain': '1.80 evil' }, '1.95'],
])('takes %s for the image', async (_, files, version) => {
  expect(await rust.image(await projectWith(files))).toBe(`rust:${version}`);
});

it('finds the members of a workspace, and what each uses', async () => {
  expect(await rust.packages?.(await projectWith(WORKSPACE))).toEqual([
    { folder: 'crates/cli', dependsOn: ['crates/core', 'kit'] },
    { folder: 'crates/core', dependsOn: [] },
    { folder: 'kit', dependsOn: [] },
  ]);
});

it('installs nothing where every dependency is in the tree', async () => {
  expect((await rust.install(await projectWith(WORKSPACE))).commands).toEqual([]);
});

describe('the test command', () => {
  const featured = {
    'Cargo.toml': crate(
      'a',
      `[dependencies]\nserde = { version = "1", optional = true }
[features]\ndefault = ["std"]\nstd = []\nextra = ["std"]\nfast = []\nfull = ["fast"]\nsimd = []\nnightly = []\nslow = []
[[test]]\nname = "slow"\nrequired-features = ["slow"]`,
    ),
    'src/lib.rs': `#![cfg_attr(feature = "simd", feature(portable_simd))]
#[cfg(not(feature = "std"))] #[cfg(all(unix, not(any(windows, feature = "fast"))))]
#[cfg(any(feature = "serde", feature = "extra", feature = "full", feature = "nightly", feature = "undeclared"))]`,
  };

  it('turns on the features that only add code', async () => {
    expect(await commandFor(featured)).toBe('cargo test --features extra,serde,slow');
  });

  it('does without features that do not build', async () => {
    expect(await commandFor(featured, /--features/)).toBe('cargo test');
  });

  it.each([
    [/^$/, 'cargo test --workspace'],
    [/--workspace|-p cli/, 'cargo test --workspace --exclude cli'],
    [/cargo/, 'cargo test --workspace'],
  ])('leaves out members that do not build, unless none does (%s)', async (fails, command) => {
    expect(await commandFor(WORKSPACE, fails)).toBe(command);
  });

  it('goes to a crate that is not at the root', async () => {
    expect(await commandFor({ 'engine/Cargo.toml': crate('a') })).toBe('(cd ./engine && cargo test)');
  });
});

it.each([
  ['1.80', 'image 1.80.1-host'],
  ['1.8', 'image 1.95.0-host'],
  ['stable', 'image 1.95.0-host'],
  ['nightly-2025-01-01', '.rustup nightly-2025-01-01'],
  ['$(exit 1)', 'image 1.95.0-host'],
])('names the compiler outright for the channel %s', async (channel, expected) => {
  const rustup = `#!/bin/sh
case $* in
  default) echo '1.95.0-host (default)' ;;
  'toolchain list') printf '1.80.1-host\\n1.95.0-host (default)\\n' ;;
  'toolchain install nightly'*) ;;
  *) exit 1 ;;
esac`;
  const { commands } = await rust.install(await projectWith({ 'rust-toolchain': channel }));
  const sandbox = await sandboxOf({ 'bin/rustup': { mode: '100755', content: rustup } });
  const run = (command?: string) =>
    sandbox.exec(`PATH=$PWD/bin:$PATH RUSTUP_HOME=/image; ${rust.profile}; ${command}`, LIMIT);
  await run(commands[0]);
  expect((await run('echo $(basename "$RUSTUP_HOME") $RUSTUP_TOOLCHAIN')).output.trim()).toBe(expected);
});
