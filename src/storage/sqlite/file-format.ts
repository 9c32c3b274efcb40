// The few facts of https://sqlite.org/fileformat2.html that clearing unused bytes needs.
import { closeSync, fstatSync, openSync, readSync, writeSync } from "node:fs";

const PAGE_BYTES = 4096;
const ZEROS = Buffer.alloc(PAGE_BYTES);
/** A pointer map has five bytes for each page up to the next map. The first says what the page is. */
const PAGES_PER_MAP = Math.floor(PAGE_BYTES / 5) + 1;
const TREE_PAGES = new Set([1, 5]);
/** By a tree page's first byte: the inner pages of indexes and tables, then their leaves. */
const HEADER_BYTES: Record<number, number> = { 2: 12, 5: 12, 10: 8, 13: 8 };
const [LOG_HEADER_BYTES, FRAME_HEADER_BYTES] = [32, 24];

const offsetOf = (page: number): number => (page - 1) * PAGE_BYTES;

function readPage(file: number, page: number, into: Buffer = Buffer.alloc(PAGE_BYTES)): Buffer {
  return into.fill(0, readSync(file, into, 0, PAGE_BYTES, offsetOf(page)));
}

/** Zeroes the bytes between the cell pointers and the cells, which SQLite never reads, and writes no other. */
export function clearPages(file: number, pages: Iterable<number>): void {
  const bytes = readPage(file, 1);
  if (bytes.readUInt16BE(16) !== PAGE_BYTES || bytes[20] !== 0 || bytes.readUInt32BE(52) === 0)
    throw new Error("the database needs pages of 4096 bytes and auto_vacuum, as Spanwheel creates it");
  const map = { page: 0, bytes: Buffer.alloc(PAGE_BYTES) };
  for (const page of pages) {
    const mapPage = page - ((page - 2) % PAGES_PER_MAP);
    if (page <= mapPage) continue;
    if (map.page !== mapPage) readPage(file, mapPage, map.bytes);
    map.page = mapPage;
    if (!TREE_PAGES.has(map.bytes.readUInt8(5 * (page - mapPage - 1)))) continue;

    const headerBytes = HEADER_BYTES[readPage(file, page, bytes).readUInt8(0)];
    if (headerBytes === undefined) continue;
    const start = headerBytes + 2 * bytes.readUInt16BE(3);
    const gap = bytes.subarray(start, bytes.readUInt16BE(5));
    if (!gap.equals(ZEROS.subarray(0, gap.length))) writeSync(file, ZEROS, 0, gap.length, offsetOf(page) + start);
  }
}

/** The pages that the write-ahead log holds a version of, in ascending order. */
export function pagesInLog(path: string): number[] {
  const log = openSync(path, "r");
  const { size } = fstatSync(log);
  const [pages, number] = [new Set<number>(), Buffer.alloc(4)];
  for (let frame = LOG_HEADER_BYTES; frame < size; frame += FRAME_HEADER_BYTES + PAGE_BYTES) {
    readSync(log, number, 0, number.length, frame);
    pages.add(number.readUInt32BE());
  }
  closeSync(log);
  return [...pages].sort((a, b) => a - b);
}
