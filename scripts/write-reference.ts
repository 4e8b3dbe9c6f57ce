import { writeFileSync } from 'node:fs';
import { reference } from './reference.js';

writeFileSync(new URL('../docs/reference.md', import.meta.url), reference());
