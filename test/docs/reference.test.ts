import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { REFERENCE, referencePages } from "../../scripts/reference.ts";
import { routes } from "../support/contracts.ts";

const pages = await referencePages();

test("the reference holds the generated pages and no others", () => {
  expect(readdirSync(REFERENCE).sort()).toEqual(Object.keys(pages).sort());
});

test.each(Object.keys(pages))("%s is what `npm run docs` writes", (file) => {
  expect(readFileSync(join(REFERENCE, file), "utf8").split("\n")).toEqual(pages[file].split("\n"));
});

test("every route has its section", () => {
  const headings = pages["routes.md"].match(/(?<=^### ).*/gm);
  expect(headings.map((heading) => heading.replace(/\{(\w+)\}/g, ":$1")).sort()).toEqual(
    routes.map(({ name }) => name).sort(),
  );
});
