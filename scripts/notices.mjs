import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(licen[cs]e|copying|notice)/i;

/** The name, version and licence of each package that one of these files belongs to. */
export function noticesFor(paths) {
  const folders = new Set(paths.flatMap((path) => PACKAGE_FOLDER.exec(path)?.[0] ?? []));
  const notices = [...new Set([...folders].map(noticeOf))].sort();
  return `${['PatchPilot includes these packages.', ...notices].join(`\n\n${'='.repeat(80)}\n`)}\n`;
}

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && NOTICE_FILE.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), 'utf8').trim());
  if (!license && texts.length === 0) throw new Error(`${name} names no licence, so it cannot be bundled.`);
  const credit = author ? [`By ${author.name ?? author}.`] : [];
  const heading = `${name} ${version}${typeof license === 'string' ? ` (${license})` : ''}`;
  return [heading, ...(texts.length > 0 ? texts : credit)].join('\n\n');
}
