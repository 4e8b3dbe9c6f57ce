const HEADER_BYTES = 8;
const STDERR = 2;

export interface Sink {
  write(chunk: Buffer): void;
}

/**
 * Splits the engine's framed stream into its two outputs, and returns at its end. dockerode's own splitter calls
 * itself twice for each frame of a chunk, so a program that prints byte by byte can overflow the worker's stack.
 */
export async function splitFrames(source: AsyncIterable<Buffer>, stdout: Sink, stderr: Sink): Promise<void> {
  let pending: Buffer = Buffer.alloc(0);
  let sink = stdout;
  let bytesLeft = 0;
  for await (const chunk of source) {
    pending = pending.length > 0 ? Buffer.concat([pending, chunk]) : chunk;
    while (pending.length >= (bytesLeft > 0 ? 1 : HEADER_BYTES)) {
      if (bytesLeft === 0) {
        sink = pending[0] === STDERR ? stderr : stdout;
        bytesLeft = pending.readUInt32BE(4);
        pending = pending.subarray(HEADER_BYTES);
      }
      const part = pending.subarray(0, bytesLeft);
      sink.write(part);
      bytesLeft -= part.length;
      pending = pending.subarray(part.length);
    }
  }
}
