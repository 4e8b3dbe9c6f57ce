/** Too common in English, or in the way that bugs are reported, to say anything about a file. */
const STOP_WORDS = new Set(
  `a about actual after all also am an and any are as at be because been before behavior behaviour being bug but by can
  com could describe description did do does doesn don expect expected following for from get gets github had has have
  hello here hi how however http https i if in into is isn issue it its just like me might my no not now of on one only
  or our please problem reproduce see seem seems should so some steps such than thank thanks that the their them then
  there these they think this those to try up us use used using want was we were what when where which while who why
  will with work works would www you your`.split(/\s+/),
);

const PARTS = /[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g;
/** Only of a word that is long enough to lose it. */
const ENDING = /e$(?<=.{4})|ed$(?<=.{5})|(?:ing|er)$(?<=.{6})|ion$(?<=.{7})/;

/** Enough for `parses`, `parsed`, `parser` and `parsing` to meet. The result need not be a word. */
function stem(word: string): string {
  if (word.length <= 3) return word;
  const singular = /[^su]s$/.test(word) ? word.slice(0, -1).replace(/ie$/, 'y') : word;
  const root = singular.replace(ENDING, '');
  return root.length > 3 && root.at(-1) === root.at(-2) && !/[aeiou]$/.test(root) ? root.slice(0, -1) : root;
}

/** What an identifier is found by: its parts, and the whole, so that `maxCount` meets `max_count` and `max-count`. */
export function termsOf(identifier: string): string[] {
  const parts = (identifier.match(PARTS) ?? []).map((part) => part.toLowerCase());
  const terms = parts.filter((part) => part.length > 1 && !STOP_WORDS.has(part)).map(stem);
  const whole = identifier.replace(/[_-]/g, '').toLowerCase();
  return whole.length > 1 && whole !== parts[0] && parts.length > 0 ? [...terms, stem(whole)] : terms;
}

export const identifiersIn = (text: string): string[] => text.match(/\w+/g) ?? [];
