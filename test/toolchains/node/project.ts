import type { Project } from '../../../src/toolchains/index.js';

/** An object stands for its JSON. */
export type Sketch = Record<string, string | object>;

export function textsOf(files: Sketch): Record<string, string> {
  const textOf = (content: string | object) => (typeof content === 'string' ? content : JSON.stringify(content));
  return Object.fromEntries(Object.entries(files).map(([path, content]) => [path, textOf(content)]));
}

/** With no tree behind it, for tables of many cases. */
export function projectWith(files: Sketch): Project {
  const texts = new Map(Object.entries(textsOf(files)));
  return {
    paths: [...texts.keys()],
    build: 'auto',
    has: (path) => texts.has(path),
    text: async (path) => texts.get(path) ?? '',
  };
}
