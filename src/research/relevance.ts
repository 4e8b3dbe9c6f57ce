const MAX_FOCUS_LENGTH = 50_000;

/** Names count whole and in their parts, so that `paymentIntent` meets "payment intents". */
function termsOf(text: string): Set<string> {
  const words = text.match(/[\p{L}\p{N}_]{3,60}/gu) ?? [];
  const terms = words.flatMap((word) => [word, ...word.split(/_|(?<=[a-z])(?=[A-Z])/)]);
  return new Set(terms.filter((term) => term.length > 2).map((term) => term.toLowerCase().replace(/s$/, '')));
}

/** The items that share the rarest words with `focus` come first. Equals keep their order. */
export function byRelevance<Item>(items: readonly Item[], textOf: (item: Item) => string, focus: string): Item[] {
  const wanted = termsOf(focus.slice(0, MAX_FOCUS_LENGTH));
  const shared = items.map((item) => ({ item, terms: [...termsOf(textOf(item))].filter((term) => wanted.has(term)) }));
  const holders = new Map<string, number>();
  for (const term of shared.flatMap(({ terms }) => terms)) holders.set(term, (holders.get(term) ?? 0) + 1);
  const weight = (term: string) => Math.log(1 + items.length / (holders.get(term) ?? 1));
  return shared
    .map(({ item, terms }) => ({ item, score: terms.reduce((sum, term) => sum + weight(term), 0) }))
    .sort((a, b) => b.score - a.score)
    .map(({ item }) => item);
}
