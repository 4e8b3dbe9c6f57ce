import { shellQuote } from '../../../core/text.js';

/**
 * The start of a script that works under `root`. `step` enters a folder, unlocking it if a command locked it. `enter`
 * goes to the folder that holds a path and leaves the last name in `$rest`. Both fail at a link.
 */
export function scriptUnder(root: string): string {
  return `root=${shellQuote(root)}
exists() { [ -L "$1" ] || [ -e "$1" ]; }
step() { [ -d "$1" ] && [ ! -L "$1" ] && { [ -r "$1" ] && [ -w "$1" ] && [ -x "$1" ] || chmod u+rwx "$1"; } && cd "$1"; }
enter() {
  step "$root" || exit
  rest=$1
  while [ "$rest" != "\${rest#*/}" ]; do step "./\${rest%%/*}" || return; rest=\${rest#*/}; done
}`;
}

/** Paths as arguments that no utility takes for options. */
export function operands(paths: readonly string[]): string {
  return paths.map((path) => shellQuote(`./${path}`)).join(' ');
}

export function* batchesOf<T>(items: readonly T[], size: number): Iterable<T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}
