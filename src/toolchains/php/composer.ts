import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { assetUrl } from '../../core/assets.js';
import { titled } from '../../core/text.js';
import { parseJsonObject } from '../documents.js';
import type { Project } from '../project.js';

export const TOOLS = '$HOME/.composer/bin';
/** The newest Composer needs PHP 7.2, as do all the images that are chosen here. */
const COMPOSER_RELEASE = 'https://getcomposer.org/download/latest-stable/composer.phar';

const table = z.record(z.string(), z.unknown()).catch({});
const manifestSchema = z.object({
  require: table,
  'require-dev': table,
  autoload: table,
  'autoload-dev': table,
  scripts: table,
  config: z
    .object({
      platform: z.object({ php: z.string() }).optional().catch(undefined),
      'vendor-dir': z.string().optional().catch(undefined),
      'bin-dir': z.string().optional().catch(undefined),
    })
    .catch({}),
});
export type Manifest = z.infer<typeof manifestSchema>;

export async function readManifest(project: Project): Promise<Manifest> {
  return manifestSchema.parse(parseJsonObject(await project.text('composer.json')) ?? {});
}

/** The official image has curl, and neither Composer nor anything that opens the archives that Composer downloads. */
export async function supplyComposer(): Promise<string[]> {
  const download = [
    `mkdir -p "${TOOLS}" && cd "${TOOLS}"`,
    `curl -fsSL -o composer.phar ${COMPOSER_RELEASE}`,
    `curl -fsSL ${COMPOSER_RELEASE}.sha256sum | sha256sum -c`,
    'chmod +x composer.phar && mv composer.phar composer',
  ];
  const canUnzip = `command -v unzip || php -r 'exit(class_exists("ZipArchive") ? 0 : 1);'`;
  const unzip = await readFile(assetUrl('install/unzip.php'), 'utf8');
  return [
    titled('get Composer', `command -v composer || { ${download.join(' && ')}; }`),
    titled(
      'get unzip',
      `${canUnzip} || { mkdir -p "${TOOLS}" && cat >"${TOOLS}/unzip" && chmod +x "${TOOLS}/unzip"; } <<'END'\n${unzip}END`,
    ),
  ];
}

/** An extension that the image lacks is often wanted by only a few tests. */
export function composer(action: string): string {
  const command = `composer ${action} --no-interaction --no-progress --no-cache --prefer-dist`;
  return `${command} || ${command} --ignore-platform-req='ext-*'`;
}
