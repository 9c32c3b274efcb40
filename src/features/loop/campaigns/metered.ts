import { hashOf } from "../../../model/hash.ts";
import { INGESTED, type Meter } from "../../../model/usage.ts";
import type { Dispatch } from "./bench.ts";

/** Puts runs under the project's quota, and counts each once however often `campaign` is resumed. */
export const meteredRuns =
  (meter: Meter, campaign: string, dispatch: Dispatch): Dispatch =>
  async (cell) => {
    await meter.require("rollouts");
    const run = await dispatch(cell);
    if (!("excluded" in run)) await meter.addRollout(hashOf([campaign, cell.key]));
    return run;
  };

/** A worker's run is known by its spans. One that lacks them for a quota must not pass for a fault of the worker. */
export const meteredWorkerRuns = (meter: Meter, campaign: string, dispatch: Dispatch): Dispatch =>
  meteredRuns(meter, campaign, async (cell) => {
    await meter.require(...INGESTED);
    const run = await dispatch(cell);
    if ("excluded" in run) await meter.require(...INGESTED);
    return run;
  });
