// The pages of routes and types, from the contracts in src/api/.
import { globSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import type { Contract, Route } from "../src/api/contract.ts";
import { defaultRole } from "../src/model/caller.ts";
import { anchorOf, capitalised, code, sentences, table } from "./reference-markdown.ts";
import { Types } from "./reference-types.ts";

async function exportsOfApi(): Promise<[name: string, value: unknown][]> {
  const files = globSync(join(import.meta.dirname, "../src/api/*.ts")).sort();
  const modules: object[] = await Promise.all(files.map((file) => import(pathToFileURL(file).href)));
  // Node lists a module's exports by name, and the test runner as they are written.
  return modules.flatMap((module) => Object.entries(module).sort(([a], [b]) => (a < b ? -1 : 1)));
}

const isContract = (value: unknown): value is Contract =>
  value instanceof Object && "tag" in value && "routes" in value;

/** An exported object that has no id goes by its name in the source. */
function nameSchemas(exported: [string, unknown][]): void {
  const objects = exported.filter((entry): entry is [string, z.ZodObject] => entry[1] instanceof z.ZodObject);
  const taken = new Set(objects.map(([, schema]) => schema.meta()?.id));
  for (const [id, schema] of objects) {
    if (schema.meta()?.id || taken.has(id)) continue;
    z.globalRegistry.add(schema, { ...schema.meta(), id });
    taken.add(id);
  }
}

const headingOf = (name: string): string => name.replace(/:(\w+)/g, "{$1}");

function needs({ access, role }: Route): string {
  if (access === "public") return "nothing";
  const person = `the role ${code(role ?? defaultRole(access))}`;
  return access === "operator" ? person : `the scope ${code(access)} or ${person}`;
}

function answerOf({ response, status, media }: Route, types: Types): string[] {
  if (!response) return ["Answers 204."];
  if (media) return [`Answers ${status ?? 200} with ${code(media)}.`];
  const { name, tables } = types.describe(response, "output", "Answer");
  return [`Answers ${status ?? 200}${name ? ` with ${name}.` : ":"}`, ...tables];
}

function sectionOf([name, route]: [string, Route], types: Types): string[] {
  const { summary, description, query, body } = route;
  const sent = body && types.describe(body, "input", "Body");
  return [
    `### ${headingOf(name)}`,
    sentences(summary, description, `Needs ${needs(route)}`),
    ...(query ? types.describe(query, "input", "Query").tables : []),
    ...(sent?.name ? [`The body is ${sent.name}.`] : (sent?.tables ?? [])),
    ...answerOf(route, types),
  ];
}

export async function apiPages(): Promise<Record<string, string[]>> {
  const exported = await exportsOfApi();
  nameSchemas(exported);
  const contracts = new Set(exported.map(([, value]) => value).filter(isContract));
  const topics = [...Map.groupBy(contracts, ({ tag }) => capitalised(tag))].sort(([a], [b]) => (a < b ? -1 : 1));
  const types = new Types();
  const sections = topics.flatMap(([topic, ofTopic]) => {
    const routes = ofTopic.flatMap((contract) => Object.entries(contract.routes));
    const overview = routes.map(([name, { summary }]) => [
      `[${headingOf(name)}](#${anchorOf(headingOf(name))})`,
      summary,
    ]);
    return [`## ${topic}`, table(["Route", "Does"], overview), ...routes.flatMap((route) => sectionOf(route, types))];
  });
  return {
    "routes.md": [
      "# Routes",
      "[Using the API](../api.md) has the conventions. A field with `?` may be left out.",
      topics.map(([topic]) => `[${topic}](#${anchorOf(topic)})`).join(" · "),
      ...sections,
    ],
    "types.md": [
      "# Types",
      "What the [routes](routes.md) take and give. A field with `?` may be left out.",
      ...types.sections(),
    ],
  };
}
