// Makes requests for every route out of its contract, filled with the ids of real things.
import { z } from "zod";
import { routes } from "../../support/contracts.ts";
import type { clientOf } from "../../support/service.ts";

/** Values by the name of a field or parameter, or for an `id` by the noun before it in the path. */
export type Known = Record<string, unknown[]>;

const schemaOf = (type?: z.ZodType) =>
  type ? z.toJSONSchema(type, { io: "input", unrepresentable: "any" }) : { type: "object" };

/** The least value that fits a JSON Schema. */
function sample(schema, root, known: Known, name = "") {
  if (schema.$ref) return sample(root.$defs?.[schema.$ref.split("/").at(-1)] ?? {}, root, known, name);
  const [choice] = schema.anyOf ?? schema.oneOf ?? [];
  if (choice) return sample(choice, root, known, name);
  if ("const" in schema || schema.enum) return schema.const ?? schema.enum[0];
  if (known[name]) return known[name][0];
  const type = [schema.type].flat()[0];
  if (type === "array") return Array.from({ length: schema.minItems ?? 0 }, () => sample(schema.items, root, known));
  if (type === "boolean") return true;
  if (type === "number" || type === "integer") return Math.max(schema.minimum ?? 1, 1);
  if (type !== "object") return "x".repeat(schema.minLength || 1);
  const fields = (schema.required ?? []).map((field) => [field, sample(schema.properties[field], root, known, field)]);
  return Object.fromEntries(fields);
}

/** With only what is required, and then with each known value of each other field. */
function variantsOf(type: z.ZodType | undefined, known: Known) {
  const root = schemaOf(type);
  const least = sample(root, root, known);
  const optional = Object.keys(root.properties ?? {}).filter((name) => !root.required?.includes(name));
  return [least, ...optional.flatMap((name) => (known[name] ?? []).map((value) => ({ ...least, [name]: value })))];
}

function pathsOf(path: string, route, known: Known): string[] {
  const [, noun, name] = /(\w+)\/:(\w+)/.exec(path) ?? [];
  if (!name) return [path];
  // A kind of thing that the seed does not know is tried with the ids of all the others.
  const values = known[`${noun}/`] ?? known[name] ?? schemaOf(route.params).properties?.[name]?.enum ?? known["*/"];
  return values.flatMap((value) => pathsOf(path.replace(`:${name}`, encodeURIComponent(value)), route, known));
}

/** Those that remove come last, so that the others find something. `bodies` adds ones that no schema could suggest. */
export function callsOf(known: Known, bodies: Record<string, object> = {}) {
  const removes = ({ name }) => Number(/^DELETE|eras|remove|forget|reject|cancel|password|retention/.test(name));
  // It would wait for work, were its training not cancelled by then.
  const rank = (route) => (route.name.endsWith("calls/claim") ? 2 : removes(route));
  return routes
    .filter(({ access }) => access !== "public")
    .sort((a, b) => rank(a) - rank(b) || Number(b.name.startsWith("GET")) - Number(a.name.startsWith("GET")))
    .flatMap((route) => {
      const [method, path] = route.name.split(" ");
      const queries = method === "GET" ? variantsOf(route.query, known) : variantsOf(route.query, known).slice(0, 1);
      const sent = route.body ? [...variantsOf(route.body, known), ...[bodies[route.name] ?? []].flat()] : [undefined];
      return pathsOf(path, route, known).flatMap((filled) =>
        queries.flatMap((query) =>
          sent.map((body) => ({ route, method, url: `${filled}?${new URLSearchParams(query)}`, body })),
        ),
      );
    });
}

export async function walk(client: Pick<ReturnType<typeof clientOf>, "request">, calls: ReturnType<typeof callsOf>) {
  const answers = [];
  for (const { route, method, url, body } of calls) {
    const headers = {
      accept: "application/json, text/event-stream",
      ...(body && { "content-type": "application/json" }),
    };
    const response = await client.request(url, { method, headers, body: JSON.stringify(body) });
    answers.push({ route, url, status: response.status, text: await response.text() });
  }
  return answers;
}
