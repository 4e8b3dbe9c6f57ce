import type { InstallProxy } from '../../src/adapters/network/passage.js';

const REFUSAL = 'HTTP/1.1 403 Forbidden\r\nConnection: close\r\nContent-Length: 0\r\n\r\n';

/** Sends package managers to itself, and lets nothing through. */
export const refusingProxy: InstallProxy = {
  open: async () => ({
    accept: (connection) => void connection.on('error', () => {}).once('data', () => connection.end(REFUSAL)),
    clientSettings({ port }) {
      const names = ['http_proxy', 'https_proxy', 'HTTP_PROXY', 'HTTPS_PROXY'];
      return { env: Object.fromEntries(names.map((name) => [name, `http://127.0.0.1:${port}`])), files: [] };
    },
    close: () => ({ reached: [], refused: [] }),
  }),
};
