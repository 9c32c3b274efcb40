import { readFile } from "node:fs/promises";
import { decodeText } from "../decode-text.ts";

/** A file as an editor shows it, with the same line endings on every system. */
export const readTextFile = async (path: string): Promise<string> =>
  decodeText(await readFile(path)).replace(/\r\n?/g, "\n");
