#!/usr/bin/env node
import { main } from './main.js';

const interruption = new AbortController();
// `npm start` passes on the Ctrl+C that the terminal has sent us already, so a repeat must not cut the clean-up short.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => interruption.abort());
// A reader that leaves early, such as `head`, must not make us crash before the clean-up.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

const { env, stdin, stdout, stderr } = process;
process.exitCode = await main(process.argv.slice(2), {
  env,
  cwd: process.cwd(),
  stdin,
  stdout,
  stderr,
  signal: interruption.signal,
});
