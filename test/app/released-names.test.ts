// A fixture lists a released version's commands with their flags, and its routes with their query and body fields.
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { buildProgram } from "../../src/app/index.ts";
import { startTestService } from "../support/service.ts";

const flagsByCommand = (parent, path = []) =>
  parent.commands.flatMap((command) => {
    const names = [...path, command.name()];
    return [[names.join(" "), command.options.map(({ long }) => long)], ...flagsByCommand(command, names)];
  });

function fieldsByRoute({ paths, components }) {
  const fieldsOf = (schema) => {
    if (schema?.$ref) return fieldsOf(components.schemas[schema.$ref.split("/").at(-1)]);
    return [...Object.keys(schema?.properties ?? {}), ...(schema?.anyOf ?? []).flatMap(fieldsOf)];
  };
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { parameters = [], requestBody }]) => [
      `${method.toUpperCase()} ${path}`,
      [...parameters.map(({ name }) => name), ...fieldsOf(requestBody?.content["application/json"]?.schema)],
    ]),
  );
}

function missing(released: Record<string, string>, entries) {
  const now = new Map<string, string[]>(entries);
  return Object.entries(released).flatMap(([name, parts]) => {
    if (!now.has(name)) return [name];
    return parts.split(" ").flatMap((part) => (part && !now.get(name).includes(part) ? [`${name} ${part}`] : []));
  });
}

const folder = join(import.meta.dirname, "../fixtures/released");

describe.each(globSync("*.json", { cwd: folder }))("%s", (file) => {
  const { commands, routes } = JSON.parse(readFileSync(join(folder, file), "utf8"));

  test("every command and flag is still there", () => {
    expect(missing(commands, flagsByCommand(buildProgram()))).toEqual([]);
  });

  test("every route and field is still there", async () => {
    const service = await startTestService();
    onTestFinished(() => service.close());
    expect(missing(routes, fieldsByRoute(await service.get("/openapi.json")))).toEqual([]);
  });
});

test("every command that takes --data takes --url and --key too, unless it works on the files or is the service", () => {
  const local = flagsByCommand(buildProgram())
    .filter(([, flags]) => flags.includes("--data") && !(flags.includes("--url") && flags.includes("--key")))
    .map(([name]) => name);
  expect(local.sort()).toEqual(["backup", "demo", "migrate", "report", "restore", "serve"]);
});
