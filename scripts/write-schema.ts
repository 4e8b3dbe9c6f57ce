import { writeFileSync } from 'node:fs';
import { configJsonSchema } from './config-json-schema.js';

const target = new URL('../schema/patchpilot.schema.json', import.meta.url);
writeFileSync(target, `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
