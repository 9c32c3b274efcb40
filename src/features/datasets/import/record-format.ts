import type { Attributes, AttributeValue } from "@opentelemetry/api";
import type { JsonObject } from "../../../lib/json.ts";
import type { Format, Item, ReadOptions } from "./source.ts";

/** Reads one file. What `add` throws is reported, and costs only that record. */
export interface Reader {
  add(record: JsonObject): Item[];
  /** What was held back for records that might follow. */
  end?(): Item[];
}

/** A format whose files are lists of records. */
export interface RecordFormat {
  format: Format;
  /** What a record must be, for the message about one that is not. */
  noun: string;
  fits(record: JsonObject): boolean;
  /** Records that are passed over in silence. */
  ignores?(record: JsonObject): boolean;
  /** By a file's first record. Files are read lowest first, and 0 is the default. */
  orderOf?(record: JsonObject): number;
  open(options: ReadOptions): Reader;
}

/** OTLP's attributes are flat, so structure goes as JSON. */
export function attributesOf(values: JsonObject): Attributes {
  const attributes: Attributes = {};
  for (const [key, value] of Object.entries(values)) {
    if (value === undefined || value === null || Number.isNaN(value)) continue;
    const isTexts = Array.isArray(value) && value.every((item) => typeof item === "string");
    attributes[key] = typeof value !== "object" || isTexts ? (value as AttributeValue) : JSON.stringify(value);
  }
  return attributes;
}
