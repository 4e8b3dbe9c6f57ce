import { ownerOf } from '../in-folders.js';
import type { Project } from '../project.js';
import type { Member, Workspace } from './crates.js';

/** By convention these need another compiler, platform or linker, or turn something off. */
const SPECIAL = /^_|nightly|unstable|bench|fuzz|wasm|docs?(rs)?$|^no[-_]|extension-module|rustc-dep-of-std|deny/;
const FEATURE = /\bfeature\s*=\s*"([\w+.-]+)"/g;
/** Conditions under which a feature replaces code, or asks for an unstable part of the language. */
const REPLACING =
  /\b(?:not|cfg!)\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|\bif\s+#\[cfg\([^\]]*|#!\[cfg_attr\([^\]]*\bfeature\(/g;

/**
 * The features, as `crate/feature`, that only add code. With those on, every test of the default build is still there
 * and meets the same code, and the tests behind them run too.
 */
export async function findAddingFeatures(project: Project, { members }: Workspace): Promise<string[]> {
  const enablers = new Map(members.flatMap(featuresOf));
  if (enablers.size === 0) return [];
  const mentioned = new Set<string>();
  const replacing = new Set<string>();
  for (const path of project.paths.filter((some) => some.endsWith('.rs'))) {
    const owner = ownerOf(path, members);
    if (!owner) continue;
    const featuresIn = (code: string) => [...code.matchAll(FEATURE)].map(([, name]) => `${owner.name}/${name}`);
    const code = await project.text(path);
    for (const feature of featuresIn(code)) mentioned.add(feature);
    for (const feature of featuresIn(code.match(REPLACING)?.join('\n') ?? '')) replacing.add(feature);
  }

  const reach = (start: readonly string[]) => {
    const reached = new Set(start);
    for (const feature of reached) for (const next of enablers.get(feature) ?? []) reached.add(next);
    return [...reached];
  };
  const defaults = new Set(reach(members.map(({ name }) => `${name}/default`)));
  const required = members.flatMap(({ name, manifest }) =>
    manifest.test.flatMap((test) => test['required-features'].map((feature) => `${name}/${feature}`)),
  );
  const isHarmless = (feature: string) =>
    defaults.has(feature) || !(replacing.has(feature) || SPECIAL.test(feature.slice(feature.indexOf('/') + 1)));
  return [...new Set([...mentioned, ...required])]
    .filter((feature) => enablers.has(feature) && !defaults.has(feature) && reach([feature]).every(isHarmless))
    .sort();
}

/** Each feature with those that it turns on. An optional dependency is one too, unless a feature names it with `dep:`. */
function featuresOf({ name, manifest }: Member): [string, string[]][] {
  const named = Object.values(manifest.features).flat();
  const implicit = [manifest, ...Object.values(manifest.target)]
    .flatMap(({ dependencies }) => Object.entries(dependencies))
    .filter(([dependency, { optional }]) => optional && !named.includes(`dep:${dependency}`))
    .map(([dependency]): [string, string[]] => [dependency, []]);
  const qualify = (feature: string) => {
    const [dependency = '', inner] = feature.split('/');
    if (inner === undefined) return [`${name}/${feature}`];
    return dependency.endsWith('?') ? [feature.replace('?', '')] : [feature, `${name}/${dependency}`];
  };
  return [...implicit, ...Object.entries(manifest.features)].map(([feature, enables]) => [
    `${name}/${feature}`,
    enables.flatMap(qualify),
  ]);
}
