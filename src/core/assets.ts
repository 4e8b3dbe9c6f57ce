/** Where a file of the package's `assets/` folder is, from both `src/` and `dist/`. */
export function assetUrl(path: string): URL {
  return new URL(`../../assets/${path}`, import.meta.url);
}
