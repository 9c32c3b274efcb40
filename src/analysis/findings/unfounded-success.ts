import { stemmer } from "stemmer";
import type { ToolCall } from "../../api/turns.ts";
import { hasUntellingName, kindOfTool, verbsOf, wordsInName } from "../tool-kinds.ts";
import { claimsIn } from "./claims.ts";

type Answered = { output: string | null; tool_calls: Pick<ToolCall, "name" | "outcome">[] };

/** Words by which an answer and a tool's name tell of the same deed. */
const SAME_DEED = [
  "update change modify edit fix set reschedule upgrade downgrade move rebook switch",
  "book reserve place create open schedule buy",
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

/** With such a tool, the agent may have done the deed in another way. */
const DOES_ANYTHING = new Set(["bash", "shell", "exec", "execute", "run", "command", "terminal"]);
const doesAnything = (name: string): boolean => wordsInName(name).some((word) => DOES_ANYTHING.has(word));
const WRITES_FILES = /^(?:multi_?)?(?:edit|write|replace|apply_patch)(?:_file)?$/i;

/** A claim that names no deed. */
const BARE = /\b(?:done|all set|taken care of|completed|processed|successful(?:ly)?)\b/i;

/** Whether the answer says that something was done which only a failed call could have done. */
export function claimsWhatFailed({ output, tool_calls }: Answered): boolean {
  if (!output || !tool_calls.some(({ outcome }) => outcome === "failed")) return false;
  const deeds = tool_calls.filter(({ name }) => ["action", "handoff"].includes(kindOfTool(name)));
  const mayHaveWorked = deeds.filter(({ outcome }) => outcome !== "failed");
  // Once any call of a tool may have worked, the claim may be about that one.
  const others = new Set(mayHaveWorked.map(({ name }) => name));
  const lastOtherWay = deeds.findLastIndex(
    ({ name, outcome }) => outcome !== "failed" && (doesAnything(name) || WRITES_FILES.test(name)),
  );
  const since = new Set(deeds.slice(lastOtherWay + 1).map(({ name }) => name));
  const failed = [...since.difference(others)];
  if (failed.length === 0) return false;
  const isPlain =
    others.values().every((name) => kindOfTool(name) === "handoff") && failed.some((name) => !hasUntellingName(name));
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
    const rival = others.values().reduce((most, name) => Math.max(most, fitOf(wordsInName(name))), 0);
    const isAbout = (name: string): boolean => (isBare || fitOf(verbsOf(name)) > 0) && fitOf(wordsInName(name)) > rival;
    return (isBare && isPlain && rival === 0) || failed.some(isAbout);
  });
}
