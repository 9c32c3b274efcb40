import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Command } from "commander";
import { expect, test } from "vitest";
import { anchorOf } from "../../scripts/reference-markdown.ts";
import { buildProgram } from "../../src/app/index.ts";

const ROOT = join(import.meta.dirname, "../..");
const filesIn = (...patterns: string[]) => globSync(patterns, { cwd: ROOT }).sort();
const read = (file: string) => readFileSync(join(ROOT, file), "utf8");
const proseOf = (page: string) => read(page).replace(/```.*?```/gs, "");
const PAGES = filesIn("*.md", "docs/**/*.md", "examples/*/README.md");

/** Where a page's links lead, from the repository's root. */
const linksOf = (page: string) =>
  [...proseOf(page).matchAll(/\]\((?!https?:)([^)\s]+)\)/g)].map(([, link]) =>
    link.startsWith("#") ? page + link : join(dirname(page), link),
  );

function isDead(link: string) {
  const [file, anchor] = link.split("#");
  if (!existsSync(join(ROOT, file))) return true;
  return Boolean(anchor) && !(proseOf(file).match(/(?<=^#+ ).*/gm) ?? []).map(anchorOf).includes(anchor);
}

test("no link is dead", () => {
  const dead = PAGES.flatMap((page) => [...new Set(linksOf(page))].filter(isDead).map((link) => `${page}: ${link}`));
  expect(dead).toEqual([]);
});

test("the index leads to every page", () => {
  const linked = new Set(["docs/README.md", ...linksOf("docs/README.md")]);
  expect(filesIn("docs/**/*.md").filter((page) => !linked.has(page))).toEqual([]);
});

test("the pages that the source names exist", () => {
  const sources = filesIn("{src,bench}/**/*.{ts,tsx}", "*.{js,yaml}");
  const named = sources.flatMap((file) => read(file).match(/docs\/[\w/-]+\.md(#[\w-]+)?/g) ?? []);
  expect(named).toContain("docs/security.md");
  expect(named.filter(isDead)).toEqual([]);
});

test("the files and folders that the pages name exist", () => {
  const named = PAGES.flatMap((page) => proseOf(page).match(/(?<=`)(src|test|scripts)\/[\w./-]+(?=`)/g) ?? []);
  expect(named.length).toBeGreaterThan(5);
  expect(named.filter(isDead)).toEqual([]);
});

/** Whether these words name a command, and only flags that it has. */
function isKnown(command: Command, words: string[]): boolean {
  const below = command.commands.find((child) => [child.name(), ...child.aliases()].includes(words[0]));
  if (below) return isKnown(below, words.slice(1));
  if (command.commands.length > 0) {
    // `feedback` alone means `feedback add`.
    const implied = command.name() === "feedback" && isKnown(command, ["add", ...words]);
    return implied || words.length === 0;
  }
  return words.every((word) => !word.startsWith("--") || command.options.some(({ long }) => long === word));
}

test("the commands that the pages show exist, with their flags", () => {
  const shown = PAGES.flatMap((page) => read(page).match(/(?<=^|`|\(|\| |=\S+ )spanwheel [a-z][^`#|)\n]*/gm) ?? []);
  const program = buildProgram();
  expect(shown.length).toBeGreaterThan(100);
  const unknown = shown.filter((line) => !isKnown(program, line.trim().split(/ +/).slice(1)));
  // That is no command, but the text that a digest starts from.
  expect(unknown).toEqual(["spanwheel release v1"]);
});
