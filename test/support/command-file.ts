import { join } from "node:path";

const cache = join(import.meta.dirname, "../../node_modules/.cache");
process.env.NODE_COMPILE_CACHE ??= join(cache, "node");

/** The `spanwheel` command, which bundle-command.ts writes before each suite. */
export const CLI = join(cache, "spanwheel/bin.mjs");
