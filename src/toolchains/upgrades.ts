import { posix } from 'node:path';
import semver from 'semver';
import { shellQuote } from '../core/text.js';
import { at, parseJsonObject } from './documents.js';
import { normalised } from './python/requirements.js';

/** How one language's manifests are made to ask for another version of a dependency. */
export interface Upgrader {
  readonly manifests: RegExp;
  /**
   * The manifest's text with the new version; unchanged if it names no version of the dependency. A whole version is
   * pinned: a range would install a later release, which the evidence does not cover.
   */
  bump(text: string, name: string, version: string): string;
  /** Prints the installed version, or fails. */
  versionCommand(name: string, manifests: readonly string[]): string;
}

const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

export const npmUpgrader: Upgrader = {
  manifests: /(^|\/)package\.json$/,
  bump(text, name, version) {
    const manifest = parseJsonObject(text.replace(/^\ufeff/, ''));
    const ranges = ['dependencies', 'devDependencies', 'optionalDependencies'].map(
      (field) => Object.entries(at(manifest, field) ?? {}).find(([declared]) => declared === name)?.[1],
    );
    return text.replace(new RegExp(`("${escaped(name)}"\\s*:\\s*")([^"]*)`, 'g'), (whole, key, range) => {
      if (!ranges.includes(range) || !semver.validRange(range)) return whole;
      return key + (semver.valid(version) ?? `${version.includes('.') ? '~' : '^'}${semver.coerce(version)}`);
    });
  },
  versionCommand(name, manifests) {
    // What an image or the user's folder brings lies above the workspace.
    const folders = new Set(['.', ...manifests.map(posix.dirname), '..']);
    const files = [...folders].map((folder) => shellQuote(`./${folder}/node_modules/${name}/package.json`));
    return `node -p 'require(process.argv.slice(1).find(fs.existsSync)).version' ${files.join(' ')}`;
  },
};

const CLAUSE = String.raw`(?:[=~!<>]=|[<>])[ \t]*\d[\w.*+!]*`;

export const pipUpgrader: Upgrader = {
  manifests:
    /(^|\/)(pyproject\.toml|setup\.(py|cfg)|([^/]*(requirements|constraints)[^/]*|requirements\/[^/]+)\.(txt|in))$/,
  bump(text, name, version) {
    const spelled = normalised(name).split('-').map(escaped).join('[-_.]+');
    const requirement = String.raw`(?<![\w.-])(${spelled}(?:\[[^\]]*\])?[ \t]*\(?)(${CLAUSE}(?:[ \t]*,[ \t]*${CLAUSE})*)`;
    const inPoetry = String.raw`^(${spelled}[ \t]*=[ \t]*(?:\{[^}\n]*version[ \t]*=[ \t]*)?")[~^]?[\d<>=][^"\n]*`;
    const pin = version.includes('.') ? `==${version}` : `==${version}.*`;
    return text
      .replace(new RegExp(requirement, 'gi'), (_, start) => start + pin)
      .replace(new RegExp(inPoetry, 'gim'), (_, start) => start + pin);
  },
  versionCommand: (name) =>
    `python3 -c 'import importlib.metadata as m, sys; print(m.version(sys.argv[1]))' ${shellQuote(name)}`,
};
