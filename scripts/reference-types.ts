// Schemas as tables of fields.
import { z } from "zod";
import { anchorOf, code, sentences, table } from "./reference-markdown.ts";

type Schema = z.core.JSONSchema.JSONSchema;
type Direction = "input" | "output";

const asSchema = (part: unknown): Schema => (part instanceof Object ? (part as Schema) : {});
const idOf = ({ $ref }: Schema): string | undefined => $ref?.split("/").at(-1);
const membersOf = ({ anyOf, oneOf }: Schema): Schema[] | undefined => anyOf ?? oneOf;

/** The objects that a schema can be, each with all its fields. */
function shapesOf(schema: Schema): Schema[] {
  const merged = (a: Schema, b: Schema): Schema => ({
    properties: { ...a.properties, ...b.properties },
    required: [...(a.required ?? []), ...(b.required ?? [])],
  });
  if (!schema.allOf) return membersOf(schema)?.flatMap(shapesOf) ?? (schema.properties ? [schema] : []);
  return schema.allOf.map(shapesOf).reduce((all, next) => all.flatMap((a) => next.map((b) => merged(a, b))));
}

function rangeOf(schema: Schema): string {
  // Zod gives every integer the bounds of a safe one.
  const stated = (bound?: number): string | false =>
    bound !== undefined && Math.abs(bound) < Number.MAX_SAFE_INTEGER && bound.toLocaleString("en");
  const least = stated(schema.minimum);
  const most = stated(schema.maximum ?? schema.maxLength ?? schema.maxItems);
  const unit = schema.maxLength ? " characters" : schema.maxItems ? " items" : "";
  if (most) return least ? ` (${least} to ${most})` : ` (up to ${most}${unit})`;
  return least ? ` (from ${least})` : "";
}

/** Describes schemas, and remembers the named types that it has linked to. */
export class Types {
  readonly #defined = new Map<string, Schema>();
  readonly #linked = new Set<string>();

  /** A named answer is only linked to. A request's fields are always spelled out, as they may have defaults. */
  describe(of: z.ZodType, io: Direction, title: string): { name?: string; tables: string[] } {
    // Inside a list, a named schema becomes a reference like any other.
    const { items, $defs = {} } = z.toJSONSchema(z.array(of), { io, unrepresentable: "any" });
    for (const [id, defined] of Object.entries($defs))
      if (io === "output" || !this.#defined.has(id)) this.#defined.set(id, defined);
    const schema = asSchema(items);
    const expanded = io === "input" ? ($defs[idOf(schema) ?? ""] ?? schema) : schema;
    const tables = this.#tablesOf(expanded, title);
    return tables.length > 0 ? { tables } : { name: this.#typeOf(schema), tables };
  }

  sections(): string[] {
    const sections = new Map<string, string[]>();
    // Describing one type links to more, which this loop then reaches.
    for (const id of this.#linked) {
      const schema = this.#defined.get(id) ?? {};
      const tables = this.#tablesOf(schema, "Field");
      const fields = tables.length > 0 ? tables : [this.#typeOf(schema)];
      sections.set(id, [`## ${id}`, sentences(schema.description), ...fields]);
    }
    return [...sections.keys()].sort().flatMap((id) => sections.get(id) ?? []);
  }

  #tablesOf(schema: Schema, title: string): string[] {
    return shapesOf(schema).flatMap((shape, index) => [
      ...(index > 0 ? ["Or:"] : []),
      table([title, "Type", "Meaning"], this.#rowsOf(shape, "")),
    ]);
  }

  #rowsOf({ properties = {}, required = [] }: Schema, prefix: string): string[][] {
    return Object.entries(properties).flatMap(([name, part]) => {
      const field = asSchema(part);
      const hasDefault = field.default !== undefined && field.default !== null;
      const meaning = sentences(
        field.description ?? membersOf(field)?.[0]?.description,
        hasDefault && `Default: ${code(JSON.stringify(field.default))}`,
      );
      const label = code(`${prefix}${name}${required.includes(name) ? "" : "?"}`);
      return [[label, this.#typeOf(field), meaning], ...this.#rowsBelow(field, prefix + name)];
    });
  }

  /** The fields of the unnamed objects in a field. Alternatives may share some, which are listed once. */
  #rowsBelow(field: Schema, path: string): string[][] {
    const rows = (membersOf(field) ?? [field]).flatMap((member) => {
      if (member.items) return this.#rowsBelow(asSchema(member.items), `${path}[]`);
      const values = shapesOf(asSchema(member.additionalProperties)).map((shape) => this.#rowsOf(shape, `${path}.*.`));
      return [...shapesOf(member).map((shape) => this.#rowsOf(shape, `${path}.`)), ...values].flat();
    });
    return [...new Map(rows.map((row) => [row.join(), row])).values()];
  }

  #typeOf(schema: Schema): string {
    const id = idOf(schema);
    if (id) {
      this.#linked.add(id);
      return `[${id}](types.md#${anchorOf(id)})`;
    }
    const joined = (parts: Schema[], word: string): string =>
      [...new Set(parts.map((part) => this.#typeOf(part)))].join(word);
    const members = membersOf(schema);
    if (members) return joined(members, " or ");
    if (schema.allOf) return joined(schema.allOf, " and ");
    const values = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
    if (values) return values.map((value) => code(String(value))).join(", ");
    if (schema.type === "array") return `list${rangeOf(schema)} of ${this.#typeOf(asSchema(schema.items))}`;
    if (schema.type === "object" && !schema.properties)
      return `map to ${this.#typeOf(asSchema(schema.additionalProperties))}`;
    return [schema.type ?? "anything"].flat().join(" or ") + rangeOf(schema);
  }
}
