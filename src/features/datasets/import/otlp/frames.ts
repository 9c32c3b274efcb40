import protobuf from "protobufjs";
import { ByteReader, MAX_RECORD_BYTES, TOO_LARGE } from "../bytes.ts";

/** Field 1, with a length: a request's only field. */
export const RESOURCE_SPANS_TAG = 0x0a;
const LONGEST_HEADER = 6;

/** Reads from a record's first bytes how many to pass over and how many then belong to it. */
export type Framing = (header: Buffer) => { skip: number; length: number } | undefined;

/** The Collector's file exporter puts four bytes of length before each request that is not plain JSON. */
export const lengthPrefixed: Framing = (header) =>
  header.length > 4 ? { skip: 4, length: header.readUInt32BE() } : undefined;

/** Each resource of a request is a whole request too, so one request, or many joined, can be of any size. */
export const byResource: Framing = (header) => {
  if (header[0] !== RESOURCE_SPANS_TAG || !header.subarray(1).some((byte) => byte < 0x80)) return undefined;
  const reader = protobuf.Reader.create(header).skip(1);
  return { skip: 0, length: reader.uint32() + reader.pos };
};

/** Throws where the framing breaks, since nothing marks the start of the next record. */
export async function* framesOf(chunks: AsyncIterable<Buffer>, framing: Framing): AsyncGenerator<Buffer> {
  await using reader = new ByteReader(chunks);
  for (let record = 1; (await reader.peek(1)).length > 0; record++) {
    const frame = framing(await reader.peek(LONGEST_HEADER));
    if (!frame?.length) throw new Error(`record ${record} is damaged, so the file was read no further`);
    if (frame.length > MAX_RECORD_BYTES) {
      throw new Error(`record ${record} is damaged or ${TOO_LARGE}, so the file was read no further`);
    }
    await reader.take(frame.skip);
    const bytes = await reader.take(frame.length);
    if (bytes.length < frame.length) throw new Error(`the file ends in the middle of record ${record}`);
    yield bytes;
  }
}
