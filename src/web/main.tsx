import { createRoot } from 'react-dom/client';
import { App } from './app.js';
import { restoreTheme } from './parts/theme-switch.js';

restoreTheme();
const root = document.getElementById('root');
if (root) createRoot(root).render(<App />);
