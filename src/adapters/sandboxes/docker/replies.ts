import type { Sink } from './frames.js';

const MAX_TRAILER_BYTES = 64;

/**
 * Takes one reply out of a shell's output: whatever comes before the mark goes to `body`, and the rest of the mark's
 * line to `onTrailer`. `flush` hands over what was held back in case it was the start of the mark.
 */
export function replyReader(mark: string, body: Sink, onTrailer: (trailer: string) => void): Sink & { flush(): void } {
  let held: Buffer = Buffer.alloc(0);
  let isOver = false;
  return {
    write(chunk) {
      if (isOver) return;
      const bytes = Buffer.concat([held, chunk]);
      const markAt = bytes.indexOf(mark);
      const bodyEnd = markAt >= 0 ? markAt : Math.max(0, bytes.length - mark.length + 1);
      body.write(bytes.subarray(0, bodyEnd));
      held = bytes.subarray(bodyEnd);
      if (markAt < 0) return;

      const trailer = held.toString('latin1', mark.length, mark.length + MAX_TRAILER_BYTES);
      isOver = trailer.includes('\n') || trailer.length === MAX_TRAILER_BYTES;
      if (isOver) onTrailer(trailer.replace(/\n.*/s, '').trim());
    },
    flush() {
      if (!isOver) body.write(held);
      isOver = true;
    },
  };
}
