import { count, printable } from '../../core/text.js';

const KEPT_BYTES = 32 * 1024;

const isContinuation = (byte = 0) => (byte & 0xc0) === 0x80;

/** Moves an offset forward to the start of a UTF-8 character. */
function characterStart(bytes: Buffer, offset: number): number {
  let start = offset;
  while (start < offset + 3 && isContinuation(bytes[start])) start += 1;
  return start;
}

/** Keeps the start and the end of what a command prints, in bounded memory. */
export class OutputCapture {
  // Three spare bytes let the head finish its last character.
  readonly #head = Buffer.alloc(KEPT_BYTES + 3);
  readonly #tail = Buffer.alloc(KEPT_BYTES);
  #totalBytes = 0;

  write(chunk: Buffer): void {
    if (this.#totalBytes < this.#head.length) chunk.copy(this.#head, this.#totalBytes);
    const newest = chunk.subarray(-KEPT_BYTES);
    this.#tail.copyWithin(0, newest.length);
    newest.copy(this.#tail, KEPT_BYTES - newest.length);
    this.#totalBytes += chunk.length;
  }

  text(): string {
    const head = this.#head.subarray(0, Math.min(this.#totalBytes, characterStart(this.#head, KEPT_BYTES)));
    const restBytes = this.#totalBytes - head.length;
    if (restBytes <= KEPT_BYTES) {
      return printable(Buffer.concat([head, this.#tail.subarray(KEPT_BYTES - restBytes)]).toString());
    }
    const tail = this.#tail.subarray(characterStart(this.#tail, 0));
    const gap = `[... ${count(restBytes - tail.length, 'byte')} dropped ...]`;
    return [printable(head.toString()), gap, printable(tail.toString())].join('\n');
  }
}
