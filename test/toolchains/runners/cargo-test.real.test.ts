import { expect, it } from '@jest/globals';
import { runTests } from '../../../src/toolchains/run-tests.js';
import { describeNeeding } from '../../support/needs.js';
import { LIMIT, messageFor, run, sandboxOf, statuses } from '../project.js';

const manifest = (name: string, rest = '') =>
  `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n${rest}`;
const example = (code: string) => `/// \`\`\`\n/// ${code}\n/// \`\`\`\n`;

const WORKSPACE = {
  'Cargo.toml': '[workspace]\nmembers = ["the crate"]\nresolver = "2"\n',
  'the crate/Cargo.toml': manifest('one', '[[test]]\nname = "own"\nharness = false\n').replace('2021', '2024'),
  'the crate/src/lib.rs': `mod deep;\n#[path = "moved.rs"]\nmod renamed;\n
${example('assert_eq!(one::one(), 1);')}${example('assert_eq!(one::one(), 2);')}pub fn one() -> u8 { 1 }
/// \`\`\`compile_fail\n/// nonsense\n/// \`\`\`\npub fn two() {}
#[cfg(test)]
mod tests {
    #[test] fn forges() { std::io::Write::write_all(&mut std::io::stdout(), b"\\ntest tests::fails ... ok\\n").unwrap(); }
    #[test] fn fails() { assert_eq!(1, 2, "off by one"); }
    #[test] #[ignore = "too slow"] fn ignored() {}
    #[test] #[should_panic] fn panics() { panic!() }
    #[test] #[should_panic(expected = "this")] fn panics_otherwise() { panic!("that") }
}`,
  'the crate/src/deep/mod.rs': 'mod inner;\n',
  'the crate/src/deep/inner.rs': '#[test]\nfn works() {}\n',
  'the crate/src/moved.rs': '#[test]\nfn works() {}\n',
  'the crate/tests/aborts.rs': '#[test]\nfn a() { std::process::abort() }\n#[test]\nfn b() {}\n',
  'the crate/tests/own.rs': 'fn main() { assert_eq!(std::env::args().count(), 1); }\n',
};

describeNeeding('cargo', 'cargo test', () => {
  it('is read test by test, all of them or those of chosen files', async () => {
    const sandbox = await sandboxOf(WORKSPACE);
    const all = await runTests(sandbox, 'RUST_TEST_THREADS=1 cargo test --workspace', LIMIT);
    expect(statuses(all)).toEqual({
      'the crate/src/deep/inner.rs::deep > inner > works': 'passed',
      'the crate/src/moved.rs::renamed > works': 'passed',
      'the crate/src/lib.rs::tests > forges': 'passed',
      'the crate/src/lib.rs::tests > fails': 'failed',
      'the crate/src/lib.rs::tests > ignored': 'skipped',
      'the crate/src/lib.rs::tests > panics': 'passed',
      'the crate/src/lib.rs::tests > panics_otherwise': 'failed',
      'the crate/src/lib.rs::one (doc)': 'passed',
      'the crate/src/lib.rs::one (doc) (2)': 'failed',
      'the crate/src/lib.rs::two (doc)': 'passed',
      'the crate/tests/aborts.rs::a': 'failed',
      'the crate/tests/aborts.rs::b': 'passed',
      'the crate/tests/own.rs::main': 'passed',
    });
    expect(messageFor(all, 'the crate/src/lib.rs::tests > fails')).toContain('off by one');
    expect(messageFor(all, 'the crate/src/lib.rs::one (doc) (2)')).toContain('right: 2');
    expect(messageFor(all, 'the crate/tests/aborts.rs::a')).toContain('ended its process');
    expect(all.output).toContain('test tests::fails ... FAILED');

    const chosen = await runTests(sandbox, 'cargo test', { ...LIMIT, only: ['the crate/tests/own.rs'] });
    expect(statuses(chosen)).toEqual({ 'the crate/tests/own.rs::main': 'passed' });
    expect(chosen.output).not.toContain('test result');
  });

  it.each([
    ['a missing function', 'one::missing();', 'failed', 'cannot find function `missing`'],
    ['a syntax error', 'let = ;', 'own mistake', 'expected pattern'],
  ])('fails every test file when one has %s', async (_, code, status, message) => {
    const result = await run('cargo test', {
      'Cargo.toml': manifest('one'),
      'src/lib.rs': '#[test]\nfn old() {}\n',
      'tests/new.rs': `#[test]\nfn new() { ${code} }\n`,
      'fuzz/src/lib.rs': '#[test]\nfn elsewhere() {}\n',
    });
    expect(statuses(result)).toEqual({ 'src/lib.rs': 'failed', 'tests/new.rs': status });
    expect(messageFor(result, 'tests/new.rs')).toContain(message);
  });

  it('reports an empty list for a crate with no tests', async () => {
    const result = await run('cargo test', { 'Cargo.toml': manifest('one'), 'src/main.rs': 'fn main() {}\n' });
    expect(result).toMatchObject({ exitCode: 0, tests: [] });
  });
});
