import type { Family } from '../../syntax/languages.js';
import { c } from './c.js';
import { go } from './go.js';
import { java } from './java.js';
import { javascript } from './javascript.js';
import { php } from './php.js';
import { python } from './python.js';
import type { Reader } from './reader.js';
import { ruby } from './ruby.js';
import { rust } from './rust.js';

export const READERS: Record<Family, Reader> = { c, go, java, javascript, php, python, ruby, rust };
