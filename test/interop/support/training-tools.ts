import { execFile, execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { TRAINER, trainingPython } from "../../../src/features/training/index.ts";
import { cache } from "../../e2e/support/hosts.ts";

export const QUIET_ENV = {
  ...process.env,
  DO_NOT_TRACK: "1",
  HF_HUB_DISABLE_TELEMETRY: "1",
  HF_HUB_DISABLE_UPDATE_CHECK: "1",
  PIP_DISABLE_PIP_VERSION_CHECK: "1",
};

// Harbor needs Python 3.12 or later. Its validator needs only pydantic; its other dependencies are for running sandboxes.
const FROM_CONDA_FORGE = ["python=3.13", "pip", "llama.cpp=9222=cpu*"];
const HARBOR = "harbor==0.26.0";
const PYDANTIC = "pydantic~=2.12";

/** Installs llama.cpp and Harbor outside the repository, once, and gives the folder of their programs. Needs `micromamba`. */
export function installTrainingTools(): string {
  const folder = join(cache, "training");
  const [python, stamp] = [join(folder, "bin/python"), join(folder, "installed.txt")];
  const wanted = [...FROM_CONDA_FORGE, HARBOR, PYDANTIC].join("\n");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return dirname(python);

  const options = { stdio: "inherit", env: QUIET_ENV } as const;
  execFileSync("micromamba", ["create", "-y", "-p", folder, "-c", "conda-forge", ...FROM_CONDA_FORGE], options);
  execFileSync(python, ["-m", "pip", "install", "-q", "--no-compile", PYDANTIC], options);
  execFileSync(python, ["-m", "pip", "install", "-q", "--no-compile", "--no-deps", HARBOR], options);
  writeFileSync(stamp, wanted);
  return dirname(python);
}

export const BASE = "HuggingFaceTB/SmolLM2-135M-Instruct";

/** Runs Python in the environment that `spanwheel train` makes. */
export async function inTrainerEnvironment(cwd: string, ...args: string[]) {
  const env = {
    ...QUIET_ENV,
    HF_DATASETS_CACHE: join(cwd, "datasets"),
    PYTHONPATH: TRAINER,
    PYTHONDONTWRITEBYTECODE: "1",
  };
  return promisify(execFile)(await trainingPython(new AbortController().signal), args, {
    cwd,
    env,
    maxBuffer: 2 ** 26,
  });
}
