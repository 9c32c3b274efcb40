// Edits the text of a settings file, in JSON with comments or in TOML, and keeps all the rest of it.
import { isDeepStrictEqual } from "node:util";
import { parse as parseToml, patch as patchToml } from "@decimalturn/toml-patch";
import { applyPatch, structuredPatch } from "diff";
import { Refusal } from "../../../lib/errors.ts";
import { ifPossible } from "../../../lib/files.ts";
import { asObject, isObject, type JsonObject } from "../../../lib/json.ts";
import { messageOf } from "../../../lib/text.ts";
import { editJson5, parseJson5 } from "../json5-edit.ts";
import type { Edits } from "./agents.ts";

interface Format {
  parse(text: string): unknown;
  edit(text: string, wanted: JsonObject): string;
}

const orEmptyObject = (text: string): string => (text.trim() === "" ? "{}\n" : text);

const JSONC: Format = {
  parse: (text) => parseJson5(orEmptyObject(text)),
  edit: (text, wanted) => editJson5(orEmptyObject(text), wanted),
};
const TOML: Format = { parse: parseToml, edit: (text, wanted) => patchToml(text, wanted) + (text === "" ? "\n" : "") };

const formatOf = (path: string): Format => (path.endsWith(".toml") ? TOML : JSONC);

export function readSettings(path: string, text: string): JsonObject {
  try {
    // The copy has plain objects, which compare equal to ours.
    const settings = structuredClone(formatOf(path).parse(text));
    if (!isObject(settings)) throw new Error("it does not hold an object");
    return settings;
  } catch (error) {
    throw new Refusal("invalid", `Cannot read ${path}: ${messageOf(error)}`);
  }
}

const defined = (fields: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));

/** A section that the edits leave empty goes, unless `keptIfEmpty` has it. */
function withEdits(path: string, settings: JsonObject, edits: Edits, keptIfEmpty: JsonObject): JsonObject {
  const sections = Object.entries(edits).map(([name, fields]) => {
    if (name in settings && !isObject(settings[name]))
      throw new Refusal("invalid", `Cannot edit ${path}: "${name}" should hold settings by name.`);
    const section = defined({ ...asObject(settings[name]), ...fields });
    return [name, Object.keys(section).length > 0 || name in keptIfEmpty ? section : undefined];
  });
  return defined({ ...settings, ...Object.fromEntries(sections) });
}

export function editSettings(path: string, text: string, edits: Edits, keptIfEmpty?: JsonObject): string {
  const [format, present] = [formatOf(path), readSettings(path, text)];
  if (isDeepStrictEqual(withEdits(path, present, edits, keptIfEmpty ?? present), present)) return text;
  // The parser's own values go back to it, since its dates know how they were written.
  const wanted = withEdits(path, format.parse(text) as JsonObject, edits, keptIfEmpty ?? present);
  const edited = format.edit(text, wanted);
  if (isDeepStrictEqual(readSettings(path, edited), structuredClone(wanted))) return edited;
  throw new Refusal("invalid", `Cannot edit ${path} without changing other settings. It is left as it is.`);
}

export interface Reverted {
  text: string;
  /** Settings of ours that the owner has changed since, which stay. */
  kept: string[];
}

/** Takes back what changed from `before` to `after`, and keeps what the owner has done since. */
export function revertSettings(path: string, text: string, before: string, after: string): Reverted {
  if (text === after) return { text: before, kept: [] };
  const [now, old, ours] = [readSettings(path, text), readSettings(path, before), readSettings(path, after)];
  const [edits, kept]: [Edits, string[]] = [{}, []];
  for (const section of Object.keys({ ...old, ...ours })) {
    const [is, was, set] = [asObject(now[section]), asObject(old[section]), asObject(ours[section])];
    if (!is) continue;
    for (const name of Object.keys({ ...was, ...set })) {
      if (isDeepStrictEqual(was?.[name], set?.[name])) continue;
      if (isDeepStrictEqual(is[name], set?.[name])) edits[section] = { ...edits[section], [name]: was?.[name] };
      else if (is[name] !== undefined) kept.push(`${section}.${name}`);
    }
  }
  const edited = editSettings(path, text, edits, old);
  // Putting the old lines back also keeps a comment that the owner has written among ours.
  const patched = applyPatch(text, structuredPatch(path, path, after, before, "", "", { context: 0 }));
  const isRight =
    patched !== false && ifPossible(() => isDeepStrictEqual(readSettings(path, patched), readSettings(path, edited)));
  return { text: isRight ? patched : edited, kept };
}
