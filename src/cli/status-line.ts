import type { Output, Terminal } from './terminal.js';

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 100;

export interface StatusLine {
  /** Whatever is written through this appears above the status. */
  terminal: Terminal;
  /** Takes the line away while the user has the cursor. */
  hiddenFor<T>(asking: () => Promise<T>): Promise<T>;
  close(): void;
}

/**
 * Keeps one moving line at the foot of standard error. It is drawn with carriage returns alone, and never wraps, so
 * there is no mode to restore however the process ends.
 * @param status gives text of one column to a character that fits this width
 */
export function openStatusLine(terminal: Terminal, status: (columns: number) => string): StatusLine {
  const { stdout, stderr } = terminal;
  // The last column would wrap on some terminals.
  const room = () => Math.max(0, (stderr.columns || 80) - 1);
  let [frame, drawn, isHidden] = [0, 0, false];

  function draw(): void {
    if (isHidden) return;
    const line = `${FRAMES[frame++ % FRAMES.length]} ${status(room() - 2)}`.slice(0, room());
    stderr.write(`\r${line.padEnd(Math.min(drawn, room()))}`);
    drawn = line.length;
  }
  function erase(): void {
    // The whole width, for the `^C` or the keys that the terminal has echoed.
    if (drawn > 0) stderr.write(`\r${' '.repeat(room())}\r`);
    drawn = 0;
  }
  const above = (output: Output): Output => ({
    isTTY: output.isTTY,
    write(text) {
      if (!text) return;
      erase();
      output.write(text);
      draw();
    },
  });

  const timer = setInterval(draw, FRAME_MS).unref();
  return {
    terminal: { ...terminal, stdout: above(stdout), stderr: above(stderr) },
    async hiddenFor(asking) {
      erase();
      isHidden = true;
      try {
        return await asking();
      } finally {
        isHidden = false;
      }
    },
    close() {
      clearInterval(timer);
      erase();
      isHidden = true;
    },
  };
}
