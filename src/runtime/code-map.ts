import { join } from 'node:path';
import { mapCache } from '../adapters/store/map-cache.js';
import type { Settings } from './settings/settings.js';

export { viewFolder, viewRevision } from '../adapters/git/views.js';

export const mapCacheFor = ({ home }: Pick<Settings, 'home'>) => mapCache(join(home, 'maps'));
