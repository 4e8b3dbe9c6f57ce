import { z } from 'zod';
import { problemSchema } from './contract/session.js';
import { ROUTES } from './routes/index.js';
import type { Content, Route } from './routes/route.js';

/** Raised when a route is added. None is ever changed in a way that a client could not take. */
const API_VERSION = '1.0';

const OPERATOR = [{ token: [] }, { operatorCookie: [] }];
const SECURITY: Record<Route['access'], object[]> = {
  machines: [],
  browsers: [],
  users: [...OPERATOR, { visitorCookie: [] }],
  operator: OPERATOR,
};

const cookie = (holder: string, description: string) => ({
  type: 'apiKey',
  in: 'cookie',
  name: `patchpilot_${holder}_3000`,
  description: `${description} Its name ends in the server's port.`,
});

/** The description of every route, made from the schemas that check its requests and replies. */
export function describeApi(): object {
  const schemas: Record<string, unknown> = {};
  const paths: Record<string, Record<string, object>> = {};
  for (const route of ROUTES)
    paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: operationOf(route, schemas) };
  return {
    openapi: '3.1.0',
    info: { title: 'PatchPilot', version: API_VERSION },
    paths,
    components: {
      schemas,
      securitySchemes: {
        token: { type: 'http', scheme: 'bearer', description: 'PATCHPILOT_WEB_TOKEN, or the one printed at start.' },
        operatorCookie: cookie('operator', 'From POST /api/session.'),
        visitorCookie: cookie('visitor', 'From GET /api/session, in a public demo.'),
      },
    },
  };
}

function operationOf(route: Route, named: Record<string, unknown>): object {
  const { summary, access, path, query, body, status = 200, reply } = route;
  const content = (what: Content) => ({
    content: typeof what === 'string' ? { [what]: {} } : { 'application/json': { schema: schemaOf(what, named) } },
  });
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: 'path',
    required: true,
    schema: { type: 'string' },
  }));
  const inQuery = Object.entries(query?.shape ?? {}).map(([name, schema]) => ({
    name,
    in: 'query',
    schema: schemaOf(schema, named),
  }));
  return {
    summary,
    security: SECURITY[access],
    parameters: [...inPath, ...inQuery],
    ...(body && { requestBody: { required: true, ...content(body) } }),
    responses: {
      [status]: { description: 'Done.', ...(reply && content(reply)) },
      ...(access !== 'machines' && {
        default: { description: 'Why not, and what would help.', ...content(problemSchema) },
      }),
    },
  };
}

/** As `input`, since that leaves replies open to new fields. Schemas that have an id move to `named`. */
function schemaOf(schema: z.ZodType, named: Record<string, unknown>): unknown {
  const text = JSON.stringify(z.toJSONSchema(z.object({ schema }), { io: 'input' }));
  const { properties, $defs } = JSON.parse(text.replaceAll('#/$defs/', '#/components/schemas/'));
  Object.assign(named, $defs);
  return properties.schema;
}
