import { isUtf8 } from "node:buffer";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** A file's text. A byte order mark decides; without one, what is not UTF-8 is Windows-1252, as Excel saves it. */
export const decodeText = (bytes: Uint8Array): string =>
  legacyHookDecode(bytes, isUtf8(bytes) ? "utf-8" : "windows-1252");
