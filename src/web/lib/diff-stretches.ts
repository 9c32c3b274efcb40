import { diffLines, diffWordsWithSpace } from "diff";

/** Past this the two texts are shown whole, one as removed and one as added. */
const TIMEOUT_MS = 1000;
const WORDS_TIMEOUT_MS = 20;
/** Unchanged lines that stay beside a change. */
const CONTEXT = 3;
const LEAST_FOLDED = 4;

export interface Piece {
  text: string;
  /** Set on the words by which a line differs from the one it takes the place of. */
  differs: boolean;
}

/** Lines that share a fate. */
export interface Stretch {
  kind: "added" | "removed" | "kept" | "folded";
  lines: Piece[][];
}

const plain = (text: string): Piece[] => [{ text, differs: false }];
const lengthOf = (pieces: Piece[]): number => pieces.reduce((sum, { text }) => sum + text.length, 0);

/** A prompt's line is often a paragraph, in which one changed word is hard to find. */
function markWords(removed: Stretch, added: Stretch): void {
  const deadline = performance.now() + TIMEOUT_MS;
  for (const [at, [old]] of removed.lines.entries()) {
    const [wanted] = added.lines[at] ?? [];
    if (!old || !wanted || performance.now() > deadline) return;
    const words = diffWordsWithSpace(old.text, wanted.text, { timeout: WORDS_TIMEOUT_MS }) ?? [];
    const side = (without: "added" | "removed"): Piece[] =>
      words.filter((word) => !word[without]).map((word) => ({ text: word.value, differs: word.added || word.removed }));
    const shared = lengthOf(side("added").filter(({ differs }) => !differs));
    // Marks all over a rewritten line would only be noise.
    if (shared > Math.min(old.text.length, wanted.text.length) / 2)
      [removed.lines[at], added.lines[at]] = [side("added"), side("removed")];
  }
}

function folded(stretch: Stretch, at: number, all: Stretch[]): Stretch[] {
  const { kind, lines } = stretch;
  const start = at > 0 || all.length === 1 ? CONTEXT : 0;
  const end = lines.length - (at < all.length - 1 ? CONTEXT : 0);
  if (kind !== "kept" || end - start < LEAST_FOLDED) return [stretch];
  const parts: Stretch[] = [
    { kind, lines: lines.slice(0, start) },
    { kind: "folded", lines: lines.slice(start, end) },
    { kind, lines: lines.slice(end) },
  ];
  return parts.filter((part) => part.lines.length > 0);
}

export function stretchesOf(before: string, after: string): Stretch[] {
  const [old, wanted] = [before && `${before}\n`, after && `${after}\n`];
  const changes = diffLines(old, wanted, { timeout: TIMEOUT_MS }) ?? [
    { value: old, added: false, removed: true },
    { value: wanted, added: true, removed: false },
  ];
  const stretches = changes.map(
    ({ value, added, removed }): Stretch => ({
      kind: added ? "added" : removed ? "removed" : "kept",
      lines: value.split("\n").slice(0, -1).map(plain),
    }),
  );
  for (const [at, stretch] of stretches.entries()) {
    const next = stretches[at + 1];
    if (stretch.kind === "removed" && next?.kind === "added") markWords(stretch, next);
  }
  return stretches.flatMap(folded);
}
