export function fieldsOf(line) {
  return line.split(',');
}
