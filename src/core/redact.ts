/** Shorter values are placeholders such as "ollama"; hiding those would garble ordinary text. */
const MIN_SECRET_LENGTH = 12;
const HIDDEN = '[redacted]';

export type Redact = (text: string) => string;

/** Hides these values, as they are and in the forms that they take in headers and JSON. */
export function redactSecrets(secrets: readonly (string | undefined)[]): Redact {
  const base64 = (text: string) => Buffer.from(text).toString('base64');
  const forms = secrets
    .flatMap((secret) => (secret && secret.length >= MIN_SECRET_LENGTH ? secret : []))
    .flatMap((secret) => [
      secret,
      JSON.stringify(secret).slice(1, -1),
      base64(`x-access-token:${secret}`),
      base64(secret),
    ])
    // One secret may be the start of another, whose end would then be left in the open.
    .sort((a, b) => b.length - a.length);
  return (text) => forms.reduce((result, form) => result.replaceAll(form, HIDDEN), text);
}

/** In JSON, a word can also begin right after an escape such as `\n`, where `\b` sees no boundary. */
const TOKEN =
  /(?:\b|(?<=\\[nrt]))(gh[pousr]_[\w.-]{8,}|github_pat_\w{20,}|(?:sk-|gsk_|nvapi-)[\w-]{20,}|AIza[\w-]{35}|eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]+)/g;

/** Hides whatever looks like a credential. Not for what a model reads: it could not edit a line that it cannot see. */
export function redactLookalikes(text: string): string {
  return text
    .replace(TOKEN, HIDDEN)
    .replace(/(eC1hY2Nlc3MtdG9rZW46|Z2hzX)[\w+/]{12,}=*/g, HIDDEN) // "x-access-token:" and "ghs_" in base64
    .replace(/-----BEGIN [A-Z ]*PRIVATE KEY-----(?:[\w\s+/=]|\\+[nrt])*(-----END [A-Z ]*PRIVATE KEY-----)?/g, HIDDEN);
}

/** Applies `redact` to every string in plain data. File contents are bytes, and stay exact. */
export function redactData<T>(value: T, redact: Redact): T {
  if (typeof value === 'string') return redact(value) as T;
  if (Array.isArray(value)) return value.map((item) => redactData(item, redact)) as T;
  if (typeof value !== 'object' || value === null || Buffer.isBuffer(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, redactData(item, redact)])) as T;
}
