// Apart from steps.ts, whose id generator would bring OpenTelemetry into plugins that record nothing.

import { unknown } from "../outcome.ts";
import type { Ending } from "./steps.ts";

export const ABORTED: Ending = { verdict: unknown("aborted") };
export const CUT_OFF: Ending = { verdict: unknown("cut_off") };
