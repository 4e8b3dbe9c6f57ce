/** A piece of a configuration file. Joined, the pieces are the file, byte for byte. */
interface Statement {
  text: string;
  /** `stray` is a pytest setting outside pytest's sections, as TOML's dotted keys and inline tables allow. */
  owner: 'pytest' | 'stray' | 'other';
}

/** One byte a character, so that whatever is not touched comes back as it was. */
const ENCODING = 'latin1';

const TOML_TOKEN = /"""(?:\\.|[^\\])*?"{3,5}|'''.*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#[^\n]*|[\w -]+|./gs;

export const keepPyprojectSections = sectionKeeper(splitToml);
export const keepSetupCfgSections = sectionKeeper(splitIni);

function sectionKeeper(split: (text: string) => Statement[]) {
  return (base: Buffer | null, patched: Buffer | null): Buffer | null => {
    const original = split(base?.toString(ENCODING) ?? '');
    const statements = split(patched?.toString(ENCODING) ?? '');
    if (pytestSettings(original) === pytestSettings(statements)) return patched;
    // Such a setting means something else in any other place, so the file is not spliced.
    if ([...original, ...statements].some(({ owner }) => owner === 'stray')) return base;

    const first = statements.findIndex(({ owner }) => owner === 'pytest');
    const cut = first === -1 ? statements.length : first;
    const parts = [
      textOf(statements.slice(0, cut), 'other'),
      textOf(original, 'pytest'),
      textOf(statements.slice(cut), 'other'),
    ];
    const text = parts.filter(Boolean).reduce((all, part) => all + (/[^\n]$/.test(all) ? '\n' : '') + part, '');
    return Buffer.from(text, ENCODING);
  };
}

function textOf(statements: readonly Statement[], owner: Statement['owner']): string {
  return statements.map((statement) => (statement.owner === owner ? statement.text : '')).join('');
}

/** Without blank lines and comments, which come and go when a neighbouring section is added. */
function pytestSettings(statements: readonly Statement[]): string {
  return statements
    .filter(({ owner, text }) => owner !== 'other' && !/^\s*(#|$)/.test(text))
    .map(({ text }) => text.trimEnd())
    .join('\n');
}

function splitIni(text: string): Statement[] {
  let section = '';
  return text.split(/(?<=\n|\r(?!\n))/).map((line) => {
    section = /^(?:\xef\xbb\xbf)?\[([^\]]*)\]\s*(?:[#;]|$)/.exec(line)?.[1]?.trim() ?? section;
    return { text: line, owner: /^(tool:)?pytest$/.test(section) ? 'pytest' : 'other' };
  });
}

function splitToml(text: string): Statement[] {
  let table: string[] = [];
  return tomlLines(text).map((line) => {
    const header = /^\s*\[+([^\]]*)\]/.exec(line)?.[1];
    if (header !== undefined) table = keyPath(header);
    if (table[0] === 'tool' && table[1] === 'pytest') return { text: line, owner: 'pytest' };

    const key = /^([^=#[]+)=/.exec(line)?.[1];
    const [first, second] = key ? [...table, ...keyPath(key)] : [];
    return { text: line, owner: first === 'tool' && (second ?? 'pytest') === 'pytest' ? 'stray' : 'other' };
  });
}

/** Lines, except that a string or an array that runs over several stays in one piece. */
function tomlLines(text: string): string[] {
  const lines = [''];
  let depth = 0;
  for (const [token] of text.matchAll(TOML_TOKEN)) {
    lines[lines.length - 1] += token;
    if (token === '[' || token === '{') depth += 1;
    if (token === ']' || token === '}') depth -= 1;
    if (token === '\n' && depth <= 0) lines.push('');
  }
  return lines;
}

function keyPath(key: string): string[] {
  return key
    .replace(/\\(?:x|u00|U0{6})([\da-fA-F]{2})/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
    .replace(/["'\s]/g, '')
    .split('.');
}
