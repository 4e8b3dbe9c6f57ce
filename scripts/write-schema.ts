import { writeFileSync } from 'node:fs';
import { describeApi } from '../src/app/openapi.js';
import { configJsonSchema } from './config-json-schema.js';

const write = (name: string, schema: object) =>
  writeFileSync(new URL(`../schema/${name}`, import.meta.url), `${JSON.stringify(schema, null, 2)}\n`);

write('patchpilot.schema.json', configJsonSchema());
write('openapi.json', describeApi());
