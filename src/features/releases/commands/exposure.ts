import { statSync } from "node:fs";
import { findHomes } from "../../connect/index.ts";

const GROUP_OR_OTHERS_MAY_WRITE = 0o022;

/** Whoever can write the data folder can change anything in it, so no agent with a shell should be able to. */
export function exposureWarnings(data: string, namedHome?: string): string[] {
  const { uid, mode } = statSync(data);
  const warnings = findHomes(namedHome)
    .filter(({ folder }) => [uid, 0].includes(statSync(folder).uid))
    .map(({ folder }) => `The OpenClaw in ${folder} runs as a user who can write the data folder`);
  if (process.platform !== "win32" && mode & GROUP_OR_OTHERS_MAY_WRITE)
    warnings.push("Other users can write the data folder");
  return warnings.map(
    (cause) =>
      `${cause}, so an agent could approve its own release. In production, run Spanwheel as its own user: see docs/security.md.`,
  );
}
