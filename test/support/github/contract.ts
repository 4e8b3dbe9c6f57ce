import type { Description, Operation, Parameter } from './description.js';
import { jsonOf, type Reply, type Request, toJson } from './http.js';

const JSON_TYPE = 'application/json';

/** Any route can give these, though the description lists them for few. */
const isGeneric = (status: number) => [401, 403, 404, 409, 410].includes(status) || status >= 500;

/** How an exchange departs from GitHub's description. An injected fault has no `reply` to check. */
export function findViolations(description: Description, request: Request, reply: Reply | undefined): string[] {
  const { method, url } = request;
  const found = description.find(method, url.pathname);
  const problems = found
    ? [
        ...parameterProblems(description, found.operation, 'path', found.params),
        ...parameterProblems(description, found.operation, 'query', Object.fromEntries(url.searchParams)),
        ...bodyProblems(description, found.operation, request),
        ...(reply ? replyProblems(description, found.operation, reply) : []),
      ]
    : ['GitHub has no such route'];
  return problems.map((problem) => `${method} ${url.pathname}: ${problem}`);
}

function parameterProblems(
  description: Description,
  operation: Operation,
  place: string,
  sent: Record<string, string>,
): string[] {
  const known = (operation.parameters ?? []).map((p) => description.resolve(p)).filter((p) => p.in === place);
  const check = ({ name, required, schema }: Parameter) => {
    const text = sent[name];
    if (text === undefined) return required ? [`${place}/${name} is missing`] : [];
    return description.problems(schema, fromText(text, description.resolve(schema).type), `${place}/${name}`);
  };
  return [
    ...unknownNames(
      place,
      sent,
      known.map(({ name }) => name),
    ),
    ...known.flatMap(check),
  ];
}

function fromText(text: string, type: string | undefined): unknown {
  if (type === 'integer' && /^-?\d+$/.test(text)) return Number(text);
  return type === 'boolean' && /^(true|false)$/.test(text) ? text === 'true' : text;
}

function bodyProblems(description: Description, { requestBody }: Operation, request: Request): string[] {
  if (request.body.length === 0) return requestBody?.required ? ['body is missing'] : [];
  const schema = requestBody?.content?.[JSON_TYPE]?.schema;
  if (!schema) return ['the route takes no body'];
  let body: unknown;
  try {
    body = jsonOf(request);
  } catch {
    return ['body is not JSON'];
  }
  const { properties } = description.resolve(schema);
  const strangers = properties ? unknownNames('body', Object(body), Object.keys(properties)) : [];
  return [...strangers, ...description.problems(schema, body, 'body')];
}

/** GitHub ignores a name that it does not know, so a misspelt `base_tree` would quietly delete every file. */
function unknownNames(place: string, sent: object, known: readonly string[]): string[] {
  return Object.keys(sent)
    .filter((name) => !known.includes(name))
    .map((name) => `${place}/${name} is unknown`);
}

function replyProblems(description: Description, { responses }: Operation, { status, body }: Reply): string[] {
  if (isGeneric(status)) return [];
  const response = responses[status];
  if (!response) return [`status ${status} is not documented`];
  const schema = description.resolve(response).content?.[JSON_TYPE]?.schema;
  if (!schema) return body === undefined ? [] : [`a ${status} reply has no body`];
  return description.problems(schema, body && JSON.parse(toJson(body)), 'reply');
}
