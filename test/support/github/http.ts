import type { IncomingHttpHeaders } from 'node:http';
import type { z } from 'zod';

export interface Request {
  readonly method: string;
  readonly url: URL;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

export interface Reply {
  readonly status: number;
  readonly headers?: Readonly<Record<string, string>>;
  /** A string or a buffer is sent as it is, anything else as JSON. */
  readonly body?: unknown;
}

/** Thrown anywhere below a route to end the request with this reply. */
export class Refusal extends Error {
  readonly reply: Reply;
  constructor(status: number, message: string, errors?: readonly object[]) {
    super(message);
    const documentation_url = 'https://docs.github.com/rest';
    this.reply = { status, body: { message, ...(errors && { errors }), documentation_url, status: String(status) } };
  }
}

export const ok = (body: unknown): Reply => ({ status: 200, body });
export const created = (body: unknown): Reply => ({ status: 201, body });
export const notFound = () => new Refusal(404, 'Not Found');
export const notAccessible = () => new Refusal(403, 'Resource not accessible by integration');

/** The kind of 422 whose reason is only in `errors`. */
export function validationFailed(resource: string, error: { code?: string; field?: string; message?: string }) {
  return new Refusal(422, 'Validation Failed', [{ resource, code: 'custom', ...error }]);
}

export function jsonOf({ body }: Request): unknown {
  try {
    return body.length > 0 ? JSON.parse(body.toString()) : undefined;
  } catch {
    throw new Refusal(400, 'Problems parsing JSON');
  }
}

export function parseBody<T>(request: Request, schema: z.ZodType<T>): T {
  const result = schema.safeParse(jsonOf(request) ?? {});
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) => `For '${path.join('/')}', ${message}.`);
  throw new Refusal(422, `Invalid request.\n\n${problems.join('\n')}`);
}

/** Writes a bigint as a bare number, as GitHub does its int64 ids. */
export function toJson(value: unknown): string {
  const marked = JSON.stringify(value, (_, part) => (typeof part === 'bigint' ? { int64: String(part) } : part));
  return marked.replace(/\{"int64":"(\d+)"\}/g, '$1');
}

/** Leaves malformed escapes as they came. */
export function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Matches a path against a template such as `/repos/{owner}/{repo}`. Names of refs may span segments. */
export function matchPath(template: string, pathname: string): Record<string, string> | undefined {
  const names: string[] = [];
  const pattern = template.replace(/\{(.+?)\}/g, (_, name: string) => {
    names.push(name);
    return ['ref', 'basehead', 'branch', 'path'].includes(name) ? '(.*)' : '([^/]+)';
  });
  const match = new RegExp(`^${pattern}$`).exec(pathname);
  return match ? Object.fromEntries(names.map((name, index) => [name, decode(match[index + 1] ?? '')])) : undefined;
}

/** Replies with the page of `items` that the request asks for. */
export function paginate<T>({ url }: Request, items: readonly T[], render: (page: T[]) => unknown): Reply {
  const positive = (name: string) => Math.max(Math.trunc(Number(url.searchParams.get(name))), 0);
  const size = Math.min(positive('per_page') || 30, 100);
  const page = positive('page') || 1;
  const last = Math.ceil(items.length / size);
  const neighbours = { ...(page < last && { next: page + 1, last }), ...(page > 1 && { prev: page - 1, first: 1 }) };
  const links = Object.entries(neighbours).map(([relation, number]) => {
    const target = new URL(url);
    target.searchParams.set('page', String(number));
    return `<${target}>; rel="${relation}"`;
  });
  const body = render(items.slice((page - 1) * size, page * size));
  return { status: 200, headers: links.length > 0 ? { link: links.join(', ') } : {}, body };
}
