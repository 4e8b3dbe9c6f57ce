import { fieldsOf } from './csv.js';

export function readContacts(text) {
  const lines = text.split('\n').filter(Boolean);
  return lines.map(fieldsOf).map(([name, email]) => ({ name, email }));
}
