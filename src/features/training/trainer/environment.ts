// The pinned Python environment, which is made on first use. The service needs none of it.
import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { hashOf } from "../../../model/hash.ts";
import { isInstalled, run } from "./programs.ts";

export const TRAINER = join(import.meta.dirname, "../../../../python/trainer");
const UV = "uv==0.14.0";
const PYTHONS = ">=3.11,<3.15";

async function uvIn(home: string, signal: AbortSignal): Promise<string> {
  if (isInstalled("uv")) return "uv";
  if (!isInstalled("python3")) throw new Error("training needs uv, or python3 with pip; install either");
  await run("pip", ["python3", "-m", "pip", "install", "--upgrade", "--target", join(home, "uv"), UV], signal);
  return join(home, "uv/bin/uv");
}

/** Gives the path of its Python. */
export async function trainingPython(signal: AbortSignal): Promise<string> {
  const pins = join(TRAINER, "requirements.txt");
  const cache = process.env.SPANWHEEL_CACHE ?? join(homedir(), ".cache/spanwheel");
  const home = join(cache, "trainer", hashOf(await readFile(pins, "utf8")).slice(0, 12));
  const [python, ready] = [join(home, "env/bin/python"), join(home, "ready")];
  if (existsSync(ready) && existsSync(python)) return python;

  console.error(`Installing TRL and PyTorch in ${home}. This happens once, and takes up to 6 GB.`);
  const uv = await uvIn(home, signal);
  await run("uv", [uv, "venv", "--clear", "--no-project", "--python", PYTHONS, join(home, "env")], signal);
  await run("uv", [uv, "pip", "sync", "--compile-bytecode", "--python", python, pins], signal);
  await writeFile(ready, "");
  return python;
}
