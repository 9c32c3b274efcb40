import { InvalidArgumentError } from "commander";

export const integerBetween =
  (least: number, most: number) =>
  (text: string): number => {
    if (!/^\d+$/.test(text) || Number(text) < least || Number(text) > most) {
      throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
    }
    return Number(text);
  };

export function fraction(text: string): number {
  if (!/^\d*\.?\d+$/.test(text) || Number(text) > 1)
    throw new InvalidArgumentError("Give a number from 0 to 1, such as 0.8.");
  return Number(text);
}

const SIZE_UNITS: Record<string, number> = {
  "": 1,
  b: 1,
  kb: 1e3,
  mb: 1e6,
  gb: 1e9,
  kib: 2 ** 10,
  mib: 2 ** 20,
  gib: 2 ** 30,
};
/** Past this a JSON body no longer fits in one string. */
const MAX_SIZE = 256 * 2 ** 20;

/** NaN for what is no size. */
export function bytesIn(text: string): number {
  const [, amount, unit = ""] = /^(\d+)\s*([a-z]*)$/.exec(text.trim().toLowerCase()) ?? [];
  return Number(amount) * (SIZE_UNITS[unit] ?? Number.NaN);
}

export function byteSize(text: string): number {
  const bytes = bytesIn(text);
  if (!(bytes >= 1 && bytes <= MAX_SIZE))
    throw new InvalidArgumentError("Give a size up to 256MiB, such as 1048576 or 16MiB.");
  return bytes;
}

/** A list given with commas, by repeating the flag, or both. */
export const commaList = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text.split(/[,\s]+/).filter(Boolean),
];

export function origin(text: string): string {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol) || url.pathname !== "/") {
    throw new InvalidArgumentError("Give an address without a path, such as https://spanwheel.example.com.");
  }
  return url.origin;
}

/** An address that paths are added to, so without a final slash. */
export function baseUrl(text: string): string {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash)
    throw new InvalidArgumentError("Give an http or https address without a user or a query.");
  return url.origin + url.pathname.replace(/\/+$/, "");
}
