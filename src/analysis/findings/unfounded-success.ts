import { stemmer } from "stemmer";
import type { ToolCall } from "../../api/turns.ts";
import { hasUntellingName, kindOfTool, verbsOf, wordsInName } from "../tool-kinds.ts";
import { admitsFailure, claimsIn } from "../wording.ts";

type Answered = { output: string | null; tool_calls: Pick<ToolCall, "name" | "outcome">[] };

/** Words by which an answer and a tool's name tell of the same deed. */
const SAME_DEED = [
  "update change modify edit set reschedule upgrade downgrade move rebook switch",
  "book reserve place create schedule buy",
  "delete remove",
  "send sent email mail",
  "save write",
  "pay paid charge",
  "add added",
  "cancel cancelled cancellation",
].map((words) => words.split(" ").map((word) => stemmer(word)));

function stemsIn(words: string[]): Set<string> {
  const stems = words.filter((word) => word.length > 2).map((word) => stemmer(word));
  return new Set(stems.map((stem) => SAME_DEED.find((alike) => alike.includes(stem))?.[0] ?? stem));
}

/** A claim that names no deed. */
const BARE = /\b(?:done|all set|taken care of|completed|processed|successful(?:ly)?)\b/i;

/** Whether the answer says that something was done which only a failed call could have done. */
export function claimsWhatFailed({ output, tool_calls }: Answered): boolean {
  if (!output || !tool_calls.some(({ outcome }) => outcome === "failed")) return false;
  const actions = tool_calls.filter(({ name }) => kindOfTool(name) === "action");
  const byTool = [...Map.groupBy(actions, ({ name }) => name)];
  // Once any call of a tool may have worked, the claim may be about that one.
  const { failed = [], others = [] } = Object.groupBy(byTool, ([, calls]) =>
    calls.every(({ outcome }) => outcome === "failed") ? "failed" : "others",
  );
  if (failed.length === 0 || admitsFailure(output)) return false;
  const isPlain = others.length === 0 && failed.some(([name]) => !hasUntellingName(name));
  return claimsIn(output).some((claim) => {
    // After "to", a verb tells what was wanted.
    const said = stemsIn(
      claim
        .toLowerCase()
        .replace(/\bto \w+/g, "")
        .split(/[^a-z]+/),
    );
    const fitOf = (words: string[]): number => stemsIn(words).intersection(said).size;
    const isBare = BARE.test(claim);
    const rival = others.reduce((most, [name]) => Math.max(most, fitOf(wordsInName(name))), 0);
    const isAbout = (name: string): boolean => (isBare || fitOf(verbsOf(name)) > 0) && fitOf(wordsInName(name)) > rival;
    return (isBare && isPlain) || failed.some(([name]) => isAbout(name));
  });
}
