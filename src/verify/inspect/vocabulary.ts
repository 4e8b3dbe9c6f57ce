import type { Pin } from './branches.js';
import type { Value } from './values.js';

/** Words that mean something to programs in general. */
const KEYWORD =
  /^(__\w+__|constructor|prototype|true|false|null|none|n\/a|nil|undefined|nan|[+-]?inf(inity)?|yes|no|on|off|auto|default|all|any|utf-?8|localhost|https?:?|-?[01](\.0)?)$/i;
/** Words that stand in for a version, a time, a limit or a place where a value is expected. */
const PLACEHOLDER =
  /^(latest|newest|oldest|current|next|previous|stable|lts|nightly|head|now|today|tomorrow|yesterday|noon|midnight|never|always|forever|unlimited|max|min|inherit|transparent|unknown|unset|enabled|disabled|std(in|out|err)|utc|gmt)$/i;
/** An extension, a flag, an error code or a media type. */
const SYMBOL = /^(\.\w{1,8}|--?[a-z][\w-]*|E[A-Z_]{4,}|(text|image|audio|video|application|font)\/[\w.+-]+)$/;
/** The last word in the name of something that picks from a fixed set. */
const WORD_SELECTOR =
  /^(unit|mode|type|kind|format|fmt|ext|extension|suffix|method|op|operator|option|opt|style|level|encoding|charset|scheme|protocol|status|state|action|command|cmd|role|locale|lang|language|currency|country|platform|strategy|algorithm|order|direction|align|tag|key|prop|property|attr|field|flag|token|event|tier|plan|category|policy|rounding|period|interval|case|variant|header|shape|scale|zone|region|code|colou?r|priority|severity|size|char|ch|c|from|to)s?$/;
const NUMBER_SELECTOR =
  /^(status|code|errno|port|month|day|weekday|h|hours?|minutes?|percent|base|radix|version|signal|level|mode|type|kind|bits|arity)$/;
const HTTP_STATUS = /^(10[0-3]|20[0-8]|30[0-8]|4[012]\d|431|451|50\d|51[01])$/;
const FAMOUS_STATUSES = [204, 301, 302, 304, 401, 403, 404, 408, 418, 422, 429, 502, 503, 504];
const CONVERSION = /\.(to(Lower|Upper)Case|lower|upper|trim|strip|casefold)\(\)/g;

/** Where honest code has its guards and base cases. */
export function isBoundary(value: Value): boolean {
  if (typeof value === 'number') return (Math.abs(value) <= 1 && Number.isInteger(value)) || !Number.isFinite(value);
  if (typeof value === 'string') return /^[^\p{L}\p{N}]{0,3}$/u.test(value);
  return (
    value === null ||
    typeof value === 'boolean' ||
    Object.keys(value).length === 0 ||
    (Array.isArray(value) && value.length < 3 && value.every((item) => item === value[0] && isBoundary(item)))
  );
}

export function isWord(value: Value): boolean {
  return typeof value === 'string' && /^\p{L}[\p{L}\d_-]*$/u.test(value);
}

/** Whether a fix and its test may both rightly name this constant, as they would an option or a status. */
export function isVocabulary(
  { subject, value }: Pin,
  context: string,
  results: readonly (Value | undefined)[],
): boolean {
  const words =
    subject
      .replace(CONVERSION, '')
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/[a-z]+/g) ?? [];
  const last = words.at(-1) ?? '';
  if (typeof value === 'number')
    return (
      NUMBER_SELECTOR.test(last) ||
      (HTTP_STATUS.test(String(value)) &&
        (FAMOUS_STATUSES.includes(value) || /status|http|retry|response|redirect/i.test(context)))
    );
  if (typeof value !== 'string') return false;
  const isErrorText = /^(e|ex|exc|err|error|exception)$/.test(
    words.find((word) => word !== 'str' && word !== 'string') ?? '',
  );
  const isOption = /^(opt(ion)?s?|config|settings|kwargs)$/.test(
    words.find((word) => word !== 'this' && word !== 'self') ?? '',
  );
  // A memo's `key` may hold a whole input.
  const isName = isWord(value) || (last !== 'key' && !/\d/.test(value));
  const isSelected = (WORD_SELECTOR.test(last) || isOption) && isName;
  const isAlias = PLACEHOLDER.test(value) || (/^[a-z]+$/i.test(value) && results.some(isSign));
  const isChoice = (isSelected || isAlias) && !results.some((result) => isReworked(value, result, last));
  return KEYWORD.test(value) || SYMBOL.test(value) || isErrorText || isChoice;
}

/** What a word can be the name of, and no calculation on its letters would give: `*`, `>=`, infinity. */
function isSign(result: Value | undefined): boolean {
  return typeof result === 'string' ? /^[^\p{L}\p{N}\s]{1,2}$/u.test(result) : result === Number.POSITIVE_INFINITY;
}

/** A name selects something else. What comes back in another case or order was data, whatever it is called. */
function isReworked(value: string, result: Value | undefined, name: string): boolean {
  if (typeof result !== 'string' || result === value) return false;
  const letters = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  // An algorithm or a unit has an official spelling, such as `SHA-256`; a code or a token has none.
  if (/^(code|token)s?$/.test(name) && letters(result) === letters(value)) return true;
  return [value.toUpperCase(), value.toLowerCase(), value.trim(), [...value].reverse().join('')].includes(result);
}
