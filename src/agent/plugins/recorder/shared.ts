import { isDeepStrictEqual } from "node:util";
import type { Settings } from "../../../model/recording/settings.ts";
import { type Logger, Recorder } from "../../recording/recorder.ts";
import { Runs } from "./runs.ts";

/** The host evaluates this module several times: hooks reach one copy, and lifecycle events and the service another. */
const SLOT = Symbol.for("spanwheel.recorder.v1");
const slots = globalThis as { [SLOT]?: Shared };

/** What all copies of the plugin in one process have in common. */
export interface Shared {
  recorder: Recorder;
  runs: Runs;
  /** Whether a gateway is running. Otherwise the process may exit right after a turn. */
  inGateway: boolean;
  /** Puts all that is known on disk and stops background work. Recording resumes with the next hook. */
  suspend(): void;
}

export const shared = (): Shared | undefined => slots[SLOT];

/** Makes `settings` the ones in force, and says whether they are new. */
export function configure(settings: Settings, logger: Logger): boolean {
  const before = shared();
  if (before && isDeepStrictEqual(before.recorder.settings, settings)) return false;
  if (before) {
    before.suspend();
    process.off("exit", before.suspend);
    delete slots[SLOT];
  }
  if (!settings.enabled) return true;

  const recorder = new Recorder(settings, logger);
  const runs = new Runs(recorder, process.env.SPANWHEEL_TASK_ID);
  const suspend = (): void => {
    runs.reportAll();
    recorder.close();
  };
  slots[SLOT] = { recorder, runs, inGateway: false, suspend };
  // `openclaw agent --local` exits without stopping anything.
  process.once("exit", suspend);
  return true;
}
