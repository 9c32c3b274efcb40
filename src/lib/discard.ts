export const ownsBuffer = ({ buffer, byteLength }: Uint8Array): boolean =>
  byteLength > 0 && byteLength === buffer.byteLength;

/**
 * Frees a buffer that nothing will read again. The collector would wait for 64 MB of them, and then mark the whole heap.
 * A view of a larger buffer is left alone.
 */
export function discard(bytes: Uint8Array): void {
  if (ownsBuffer(bytes)) (bytes.buffer as ArrayBuffer).transfer(0);
}
