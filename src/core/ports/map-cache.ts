/** Keeps what was read from each file of a repository. Neither method fails: what cannot be had is a miss. */
export interface MapCache {
  load(origin: string): Promise<ReadonlyMap<string, string>>;
  /** Keys and values are single lines. Where there is no room for all, the first are kept. */
  save(origin: string, entries: ReadonlyMap<string, string>): Promise<void>;
}
