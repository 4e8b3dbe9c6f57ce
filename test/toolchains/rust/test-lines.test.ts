import { expect, it } from '@jest/globals';
import { joinSides, splitSides } from '../../../src/verify/sides.js';

const file = (text: string) => ({ mode: '100644' as const, bytes: Buffer.from(text) });
const patchOf = (before: string, after: string) => [{ path: 'src/lib.rs', before: file(before), after: file(after) }];
const FENCE = '/// ```\n';

/** In each, lines that start with `+` are the new test, and `BODY` is what the fix changes. */
it.each([
  [
    'a module with text at the margin',
    '#[cfg(test)]\nmod tests {\n    const A: &str = r#"\n}"\n"#;\n    const B: char = \'}\'; // }\n+    #[test]\n+    fn new() {}\n}\n\nfn f<\'a>() { BODY }\n',
  ],
  [
    'a new module under two conditions',
    'fn f() { BODY }\n+\n+// Why.\n+#[allow(unused)]\n+#[cfg(all(test, unix))]\n+mod tests {\n+}\n',
  ],
  ['a declared module', '+#[cfg(test)]\n+mod tests;\nfn f() { BODY }\n'],
  [
    'a function with a brace on its own line',
    '+#[tokio::test(start_paused = true)]\n+async fn new()\n+{\n+}\nfn f() { BODY }\n',
  ],
  [
    'a nested module',
    'mod a {\n    fn f() { BODY }\n    #[cfg(test)]\n    mod tests {\n+        fn new() {}\n    }\n}\n',
  ],
  [
    'a first example',
    `/// Does it.\n+${FENCE}+/// assert!(f());\n+${FENCE}#[cfg(any(\n    unix,\n))]\npub const fn f() { BODY }\n`,
  ],
  ["an example in the file's comment", '//! ```\n+//! assert!(f());\n//! ```\n\nfn f() { BODY }\n'],
  [
    'a test beside a statement that runs only under test',
    'fn f() {\n    #[cfg(test)]\n    BODY;\n}\n+#[test]\n+fn new() {}\n',
  ],
])('splits %s from the fix, and joins them again', (_, template) => {
  const text = (body: string, hasTest: boolean) =>
    template.replace(hasTest ? /^\+/gm : /^\+.*\n/gm, '').replace('BODY', body);
  const sides = splitSides(patchOf(text('wrong', false), text('right', true)));
  const texts = [sides.test, sides.source, joinSides(sides)].map(([change]) => change?.after?.bytes.toString());
  expect(texts).toEqual([text('wrong', true), text('right', false), text('right', true)]);
});

it.each([
  ['the example of a new function', 'fn f() {}\n', `fn f() {}\n${FENCE}/// g();\n${FENCE}fn g() {}\n`],
  [
    'the example of a new namesake',
    'fn new() {}\n',
    `fn new() {}\nimpl B {\n${FENCE}/// B::new();\n${FENCE}fn new() {}\n}\n`,
  ],
  ['a comment with no example', '/// Old.\nfn f() {}\n', '/// New.\nfn f() {}\n'],
  ['code for builds other than tests', '', '#[cfg(not(test))]\nfn f() {}\n#[cfg(any(test, unix))]\nfn g() {}\n'],
])('leaves %s on the source side', (_, before, after) => {
  expect(splitSides(patchOf(before, after)).test).toEqual([]);
});
