import { Refusal } from "../lib/errors.ts";

export const DEFAULT_MAX_REQUEST_BYTES = 64 * 1024 * 1024;

/** Lists and maps inside one attribute value. */
export const MAX_NESTING = 30;
export const MAX_SPANS_PER_REQUEST = 200_000;
/** Two bytes can stand for a whole decoded object, so a size limit alone does not bound memory. */
export const MAX_OBJECTS_PER_REQUEST = 2_000_000;
export const MAX_FIELDS_PER_REQUEST = 8_000_000;

export const TOO_DEEP = `a value nests more than ${MAX_NESTING} levels deep`;

export const tooMany = (what: string, limit: number): Refusal =>
  new Refusal("too_large", `the request holds more than ${limit} ${what}; send smaller batches`);
