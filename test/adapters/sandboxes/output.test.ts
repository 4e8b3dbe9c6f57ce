import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { OutputCapture } from '../../../src/adapters/sandboxes/output.js';

function capture(text: string, chunkBytes: number): string {
  const bytes = Buffer.from(text);
  const output = new OutputCapture();
  for (let at = 0; at < bytes.length; at += chunkBytes) output.write(bytes.subarray(at, at + chunkBytes));
  return output.text();
}

it.each([0, 1, 32_767, 32_768, 32_769, 65_536])('keeps all of %i bytes', (length) => {
  const text = '0123456'.repeat(10_000).slice(0, length);
  expect(capture(text, 1000)).toBe(text);
});

it('cuts long output between characters, and accounts for every byte, however it arrives', () => {
  const piece = fc.string({ unit: fc.constantFrom('a', 'é', '€', '😀'), minLength: 1, maxLength: 7 });
  fc.assert(
    fc.property(piece, fc.integer({ min: 100, max: 100_000 }), (unit, chunkBytes) => {
      const text = unit.repeat(Math.ceil(70_000 / Buffer.byteLength(unit)));
      const [head = '', gap = '', tail = ''] = capture(text, chunkBytes).split('\n');
      expect(text.startsWith(head) && text.endsWith(tail)).toBe(true);
      expect(Buffer.byteLength(head + tail)).toBeGreaterThan(65_000);
      expect(Buffer.byteLength(head + tail) + Number(gap.replace(/\D/g, ''))).toBe(Buffer.byteLength(text));
    }),
    { seed: 1, numRuns: 50 },
  );
});

it('keeps the ends of a gigabyte with no line break, and none of the rest', () => {
  const output = new OutputCapture();
  output.write(Buffer.from('start'));
  const chunk = Buffer.alloc(1_000_000, 'x');
  for (let written = 0; written < 1000; written += 1) output.write(chunk);
  output.write(Buffer.from('FAILED here'));
  expect(output.text().replace(/x+/g, 'x')).toBe('startx\n[... 999,934,480 bytes dropped ...]\nxFAILED here');
});
