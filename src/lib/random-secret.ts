import { hash, randomBytes } from "node:crypto";

export const newSecret = (prefix: string): string => `${prefix}_${randomBytes(32).toString("base64url")}`;

/** These secrets are 256 random bits, so a fast hash protects them as well as a slow one would. */
export const hashSecret = (secret: string): string => hash("sha256", secret);
