// What a tool does, as far as its name tells.

/** `scratch` is the model thinking aloud, and `handoff` gives the request to someone else. */
export type ToolKind = "lookup" | "action" | "scratch" | "handoff";

const WORDS: Record<ToolKind, string> = {
  lookup:
    "get list search find read lookup look check fetch query show view describe retrieve inspect track browse grep " +
    "glob ls verify validate count status details info history " +
    "resolve identify locate detect convert parse normalize normalise estimate availability",
  action:
    "add append apply approve book buy cancel change charge close confirm create delete edit exchange exec execute " +
    "insert issue mark modify move pay place post put refund remove reset return run save send set submit update write",
  scratch: "think thought thinking calculate calculator scratchpad todo",
  handoff: "escalate handoff human",
};
const KIND_OF_WORD = new Map(
  Object.entries(WORDS).flatMap(([kind, words]) => words.split(" ").map((word) => [word, kind as ToolKind] as const)),
);

export const wordsInName = (name: string): string[] =>
  name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z]+/);

/** The first word that tells decides. A name that tells nothing is an action, which is the safe guess. */
export function kindOfTool(name: string): ToolKind {
  const words = wordsInName(name);
  if (/\bcheck (in|out)\b|\b(and|or)\b/.test(words.join(" "))) return "action";
  const kind = words.map((word) => KIND_OF_WORD.get(word)).find(Boolean) ?? "action";
  return kind === "action" && words.some((word) => KIND_OF_WORD.get(word) === "handoff") ? "handoff" : kind;
}

/** The words of a name that tell what the tool does, or else its first. */
export const verbsOf = (name: string): string[] =>
  wordsInName(name).filter((word, at) => KIND_OF_WORD.has(word) || (at === 0 && hasUntellingName(name)));

/** Such a tool is an action only by that guess. */
export const hasUntellingName = (name: string): boolean => !wordsInName(name).some((word) => KIND_OF_WORD.has(word));

export const changesNothing = ({ name }: { name: string }): boolean => ["lookup", "scratch"].includes(kindOfTool(name));
export const isScratch = ({ name }: { name: string }): boolean => kindOfTool(name) === "scratch";
