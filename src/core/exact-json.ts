import { isDeepStrictEqual } from 'node:util';

/** JSON for other languages: to them `1.0` is not `1`, and an id of twenty digits has every one of them. */

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/g;
const WRAPPED = /(?<!\\)"\\u0000number (-?[\d.eE+-]+)"/g;

/** Numbers that are to be kept as written become marked strings. */
function parseKeeping(json: string, isKept: (literal: string) => boolean): unknown {
  // First as it is, so that an error names the right place.
  JSON.parse(json);
  const wrap = (token: string) => (!token.startsWith('"') && isKept(token) ? `"\\u0000number ${token}"` : token);
  return JSON.parse(json.replace(STRING_OR_NUMBER, wrap), (_, value) => (value === 0 ? 0 : value));
}

/** A value of which `stringifyExactly` gives back every number as it was written. */
export const parseExactly = (json: string) => parseKeeping(json, (literal) => String(Number(literal)) !== literal);

export const stringifyExactly = (value: unknown) => JSON.stringify(value).replace(WRAPPED, '$1');

/** The order of keys and the spelling of numbers do not count. Throws if either is not JSON. */
export function isSameJson(a: string, b: string): boolean {
  const isLongInteger = (literal: string) => /^-?\d+$/.test(literal) && !Number.isSafeInteger(Number(literal));
  return isDeepStrictEqual(parseKeeping(a, isLongInteger), parseKeeping(b, isLongInteger));
}
