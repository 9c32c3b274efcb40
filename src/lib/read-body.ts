/** What Node's own responses and undici's have in common. */
export interface Reply {
  status: number;
  body: AsyncIterable<Uint8Array> | null;
}

/** Undefined for a body that is longer. */
export async function readUpTo(maxBytes: number, body: Reply["body"]): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
