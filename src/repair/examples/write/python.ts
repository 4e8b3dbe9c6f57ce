import type { Check, Example, Import } from '../example.js';
import { wordPattern } from '../names.js';
import { indented } from './layout.js';
import { byModule, freeName, type Site, type Writer } from './writer.js';

const MAX_NAME_LENGTH = 60;
const SINGLETON = /^(None|True|False)$/;

export const python: Writer = {
  habits: { indent: '    ', quote: '"', hasSemicolons: false },
  gap: '\n\n\n',
  tests(examples, site) {
    const text = site.neighbour?.text ?? '';
    const isUnittest = /^class \w+\(.*TestCase\)/m.test(text) || !/pytest|^def test/m.test(site.tooling + text);
    const taken = new Set<string>();
    const unique = (base: string) => {
      const name = freeName(
        (suffix) => base + suffix,
        (some) => taken.has(some) || wordPattern(some).test(text),
      );
      taken.add(name);
      return name;
    };
    const tests = examples.map((example) => testOf(example, unique(nameOf(example)), isUnittest, site).join('\n'));
    const topic = wordsOf(examples[0]?.about.name ?? '').replace(/(?:^|_)(.)/g, (_, letter) => letter.toUpperCase());
    const code = isUnittest
      ? [
          `class ${unique(`Test${topic}Examples`)}(unittest.TestCase):`,
          ...indented([tests.join('\n\n')], site.habits),
        ].join('\n')
      : tests.join(this.gap);
    const modules = ['asyncio', 'unittest', 'pytest'].filter((name) =>
      new RegExp(`[ (]${name}\\.(run|TestCase|raises|approx)\\b`).test(code),
    );
    return { code, imports: modules.map((name) => ({ local: name, member: null, from: name })) };
  },
  imports(imports) {
    const spelled = ({ local, member, from }: Import) => {
      const name = member ?? from;
      return name.replace(/\..*/, '') === local ? name : `${name} as ${local}`;
    };
    const members = byModule(imports.filter(({ member }) => member));
    return [
      ...imports
        .filter(({ member }) => !member)
        .map((some) => `import ${spelled(some)}`)
        .sort(),
      ...[...members].map(([from, some]) => `from ${from} import ${some.map(spelled).sort().join(', ')}`).sort(),
    ];
  },
};

function testOf(
  { setup, subject, check, isAsync }: Example,
  name: string,
  isUnittest: boolean,
  { habits }: Site,
): string[] {
  const lines = [...setup, ...(isUnittest ? unittestLines : pytestLines)(subject, check, habits.indent)];
  // This needs no plugin, and no newer base class.
  const body = isAsync ? ['async def scenario():', ...indented(lines, habits), '', 'asyncio.run(scenario())'] : lines;
  return [`def ${name}(${isUnittest ? 'self' : ''}):`, ...indented(body, habits)];
}

function pytestLines(subject: string, check: Check, indent: string): string[] {
  switch (check.kind) {
    case 'equals':
      return [`assert ${operand(subject)} ${SINGLETON.test(check.value) ? 'is' : '=='} ${operand(check.value)}`];
    case 'near':
      return [
        `assert ${operand(subject)} == pytest.approx(${check.value}${check.places < 7 ? `, abs=1e-${check.places}` : ''})`,
      ];
    case 'raises':
      return [`with pytest.raises(${check.error ?? 'Exception'}):`, indent + operand(subject)];
    case 'truthy':
      return [`assert ${onOneLine(subject)}`];
    case 'completes':
      return [onOneLine(subject)];
  }
}

function unittestLines(subject: string, check: Check, indent: string): string[] {
  switch (check.kind) {
    case 'equals':
      if (check.value === 'None') return [`self.assertIsNone(${subject})`];
      return [`self.assert${SINGLETON.test(check.value) ? 'Is' : 'Equal'}(${subject}, ${check.value})`];
    case 'near':
      return [
        `self.assertAlmostEqual(${subject}, ${check.value}${check.places < 7 ? `, delta=1e-${check.places}` : ''})`,
      ];
    case 'raises':
      return [`with self.assertRaises(${check.error ?? 'Exception'}):`, indent + operand(subject)];
    case 'truthy':
      return [`self.assertTrue(${subject})`];
    case 'completes':
      return [onOneLine(subject)];
  }
}

/** An expression without its strings and all that is in brackets. */
function outline(code: string): string {
  const bare = code.replace(/(["'])(?:\\.|(?!\1)[^\\])*\1/g, '_').replace(/[([{][^()[\]{}]*[)\]}]/g, '_');
  return bare === code ? bare : outline(bare);
}

const onOneLine = (code: string) => (/\n|:=/.test(outline(code)) ? `(${code})` : code);

/** In brackets, if it binds less tightly than a comparison. */
const operand = (code: string) => (/[\n<>=]|\b(and|or|not|if|in|is|lambda)\b/.test(outline(code)) ? `(${code})` : code);

function wordsOf(code: string): string {
  const spelled = code.replace(/(?<![\w)])-(?=\d)/g, 'minus ').replace(/\[\]|\{\}|''|""/g, ' empty ');
  return (
    spelled
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? []
  ).join('_');
}

function nameOf({ about, subject, check }: Example): string {
  const outcome = {
    equals: 'value' in check ? `is_${wordsOf(check.value)}` : '',
    near: 'value' in check ? `is_about_${wordsOf(check.value)}` : '',
    raises: `raises_${wordsOf(('error' in check && check.error) || '')}`,
    truthy: 'holds',
    completes: 'completes',
  }[check.kind];
  const call = subject.includes(about.name) ? subject.slice(subject.indexOf(about.name)) : `${about.name} ${subject}`;
  const short = `${wordsOf(about.name)}_${outcome}`;
  const choices = [`${wordsOf(call)}_${outcome}`, wordsOf(call), short];
  const name =
    choices.find(({ length }) => length <= MAX_NAME_LENGTH) ?? `${wordsOf(about.name)}_gives_the_expected_value`;
  return `test_${name.replace(/_(is_)?$/, '')}`;
}
