import { expandPath } from "../../lib/files.ts";

export const dshHome = (): string => expandPath(process.env.DSH_HOME?.trim() || "~/.dsh");
