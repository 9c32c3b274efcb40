import { randomBytes, type ScryptOptions, scrypt, timingSafeEqual } from "node:crypto";
import { promisify } from "node:util";

/** One of OWASP's equivalent settings, the one that needs 16 MiB a hash. */
const COST = { N: 2 ** 14, r: 8, p: 5 };
const scryptAsync = promisify<string, Buffer, number, ScryptOptions, Buffer>(scrypt);

const derive = (password: string, salt: Buffer, cost: ScryptOptions): Promise<Buffer> =>
  scryptAsync(password.normalize("NFKC"), salt, 32, cost);

/** The result names its own cost, so that a later version can raise it. */
export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16);
  const hash = await derive(password, salt, COST);
  return ["scrypt", COST.N, COST.r, COST.p, salt.toString("base64"), hash.toString("base64")].join("$");
}

/** Without a stored hash the work is done all the same, so that timing does not tell which names exist. */
export async function verifyPassword(password: string, stored: string | undefined): Promise<boolean> {
  if (stored === undefined) return hashPassword(password).then(() => false);
  const [, N, r, p, salt = "", hash = ""] = stored.split("$");
  const derived = await derive(password, Buffer.from(salt, "base64"), { N: Number(N), r: Number(r), p: Number(p) });
  return timingSafeEqual(derived, Buffer.from(hash, "base64"));
}
