import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import type { Random } from "../src/lib/random.ts";

/** A span takes about a hundred draws, so 32 bits from a small generator stand in for `seededRandom`. */
export function fastRandom(seed: number): Random {
  const generator = xoroshiro128plus(seed);
  // Its first numbers follow the seed too closely.
  generator.jump();
  return () => (generator.next() >>> 0) / 2 ** 32;
}

export function randomBytes(random: Random, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  for (let at = 0; at < length; at++) bytes[at] = random() * 256;
  return bytes;
}

export const pick = <T>(random: Random, choices: readonly T[]): T =>
  choices[Math.floor(random() * choices.length)] as T;
