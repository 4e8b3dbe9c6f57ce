import { parse } from 'smol-toml';

/** A broken file counts as an empty one. */
export function parseToml(text: string): unknown {
  try {
    return parse(text);
  } catch {
    return {};
  }
}

/** Sections of settings, each a list of lines, as setup.cfg, tox.ini and pytest.ini have them. */
export function parseIni(text: string): Record<string, Record<string, string[]>> {
  const sections = text.replace(/^[ \t]*[#;].*\n?/gm, '').matchAll(/^\[(.+?)\].*((?:\n(?!\[).*)*)/gm);
  const linesOf = (value: string) => value.split('\n').flatMap((line) => line.replace(/\s#.*/, '').trim() || []);
  const settingsOf = (body: string) =>
    [...body.matchAll(/^([\w.-]+)[ \t]*[=:](.*(?:\n(?!\S).*)*)/gm)].map(([, key, value = '']) => [key, linesOf(value)]);
  return Object.fromEntries([...sections].map(([, name, body = '']) => [name, Object.fromEntries(settingsOf(body))]));
}

/** What lies at a path of keys with dots between them; `undefined` if the document has another shape. */
export function at(document: unknown, path: string): unknown {
  return path.split('.').reduce((value, key) => entriesOf(value).find(([name]) => name === key)?.[1], document);
}

export function entriesOf(table: unknown): [string, unknown][] {
  return typeof table === 'object' && table !== null ? Object.entries(table) : [];
}

/** The strings of a list, or a lone string. */
export function stringsOf(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === 'string');
}

/** `null` for broken JSON, and for any value but an object. A byte order mark is allowed, as it is by npm. */
export function parseJsonObject(text: string): Record<string, unknown> | null {
  try {
    const value = JSON.parse(text.replace(/^\ufeff/, ''));
    return typeof value === 'object' && !Array.isArray(value) ? value : null;
  } catch {
    return null;
  }
}
