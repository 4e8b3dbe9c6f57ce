/** The samples of a Prometheus page, by their names with labels. */
export function samplesIn(page: string): Record<string, number> {
  const samples = [...page.matchAll(/^([^#\s].*) (\S+)$/gm)];
  return Object.fromEntries(samples.map(([, name, value]) => [name, Number(value)]));
}
