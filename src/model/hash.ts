import { hash } from "node:crypto";
import { canonicalJson } from "./release.ts";

export const hashOf = (value: unknown): string => hash("sha256", canonicalJson(value)).slice(0, 40);

/** A 31-bit number that depends on nothing but `value`. */
export const seedOf = (value: unknown): number => Number.parseInt(hashOf(value).slice(0, 8), 16) >>> 1;
