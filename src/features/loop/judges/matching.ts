// Whether a run's call is the one that a task names.
import { holdsAll, identifyingArguments, type Leaf, wordsIn } from "../../../analysis/arguments.ts";
import type { RunToolCall } from "../../../api/rollouts.ts";
import type { ExpectedCall } from "../../../api/tasks.ts";
import { asObject, parseEmbedded } from "../../../lib/json.ts";
import { truncate } from "../../../lib/text.ts";

/** What was wrong, and the share of the score that is left. */
export interface Fault {
  text: string;
  leaves: number;
}

/** A failure on the way costs nearly all, so that eight mended tasks can pass. Giving up or a lie costs all. */
export const AFTER_FAILURE = 0.05;
/** Nobody knows whether a call without a recording would have worked. */
export const UNTESTED = 0.75;
const REHEARSAL = /^(?:dry.?run|simulate|preview|validate.?only)$/i;
const PHONE_DIGITS = 7;

export const fatal = (text: string): Fault => ({ text, leaves: 0 });
export const hasFailed = ({ outcome }: RunToolCall): boolean => outcome === "failed";
export const hasWorked = (call: RunToolCall): boolean => !hasFailed(call) && !call.unrecorded;
export const isObserved = (call: RunToolCall): boolean => call.arguments !== undefined && call.arguments !== null;

export function named(call: RunToolCall | ExpectedCall): string {
  const mentions = "mentions" in call ? call.mentions?.map((one) => `…${one}…`) : undefined;
  const given = JSON.stringify(identifyingArguments(call.arguments)).slice(1, -1);
  return `${call.name}(${truncate([given, ...(mentions ?? [])].filter(Boolean).join(" "), 300)})`;
}

/** Such as "ord-1182" and "1182", or a phone number with and without its country. */
function isRespelt(given: unknown, wanted: Leaf): boolean {
  if (typeof given !== "string" && typeof given !== "number") return given === wanted;
  const [short = "", long = ""] = [given, wanted]
    .map((leaf) =>
      String(leaf)
        .toLowerCase()
        .replace(/[^\p{L}\d]/gu, ""),
    )
    .sort((a, b) => a.length - b.length);
  if (`${given}${wanted}`.includes("+") && short.length >= PHONE_DIGITS) return long.endsWith(short);
  if (Number.isFinite(Number(given)) && Number.isFinite(Number(wanted))) return Number(given) === Number(wanted);
  return (
    long.endsWith(short) && (long === short || (/^\d+$/.test(short) && !/[1-9]/.test(long.slice(0, -short.length))))
  );
}

export function isAbout(call: RunToolCall, { name, mentions = [] }: ExpectedCall): boolean {
  if (call.name !== name) return false;
  const held = mentions.length > 0 && isObserved(call) ? wordsIn(call.arguments) : new Set(mentions);
  return mentions.every((mention) => held.has(mention));
}

/** Arguments that were not observed are let pass here. The regression gate then has nothing to go on, and says so. */
export function matches(call: RunToolCall, wanted: ExpectedCall): boolean {
  if (!isAbout(call, wanted)) return false;
  if (!isObserved(call)) return true;
  const given = asObject(parseEmbedded(call.arguments)) ?? {};
  const isRehearsal = Object.keys(given).some(
    (name) => REHEARSAL.test(name) && given[name] === true && !Object.hasOwn(wanted.arguments, name),
  );
  // Only a tool that took another spelling shows that it means the same.
  return !isRehearsal && holdsAll(given, wanted.arguments, hasWorked(call) ? isRespelt : undefined);
}

export const missingCalls = (wanted: ExpectedCall[], calls: RunToolCall[]): ExpectedCall[] =>
  wanted.filter((one) => !calls.some((call) => !hasFailed(call) && matches(call, one)));
