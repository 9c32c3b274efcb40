import { accessSync, chownSync, constants, existsSync, readFileSync, statSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { isAlias, isMap, isNode, isSeq, parseDocument, type YAMLMap } from "yaml";
import { Refusal } from "../../../lib/errors.ts";
import { unlessMissing, writeAtomically } from "../../../lib/files.ts";
import { asArray, asObject, type JsonObject } from "../../../lib/json.ts";
import { messageOf } from "../../../lib/text.ts";
import type { Change } from "../changes.ts";
import { type Home, type PluginConfig, rewriteConfig } from "../home.ts";
import { RECORDER } from "../plugins.ts";
import { handInstallRemovals } from "./home.ts";
import { addRow, asBlockList, editRow, orEmptyList, type Row, removeRow, rowsOf } from "./patch-file.ts";

/** The file holds keys once we have written to it. */
const NOTHING_FOR_OTHERS = 0o7770;
/** What `connect` goes by when it is run again. */
const READ_BACK = ["endpoint", "key", "agent", "environment", "content"];

/** dsh looks for a plugin from its profile's folder, `profiles/NAME`. So the home can be moved or copied. */
const moduleOf = (id: string): string => `../../extensions/${id}/index.js`;

function insertedBy({ node }: Row): unknown[] {
  const list = node.get("insert");
  return isSeq(list) ? list.items : [];
}
const isNamed = (node: unknown, id: string): node is YAMLMap => isMap(node) && node.get("id") === id;
const isComputed = (node: unknown): boolean => isAlias(node) || (isNode(node) && node.tag?.endsWith(":js") === true);

/** A plugin's entry in the file: a row of its own, or an item of a row's `insert`. */
interface Entry {
  row: Row;
  node: YAMLMap;
  path: (string | number)[];
}

/** A home's cordis.patch.yml. For each plugin, one row inserts it and a later one holds its settings. */
export class DshConfig implements PluginConfig {
  readonly path: string;
  readonly #home: Home;
  readonly #before: string;
  #text: string;

  constructor(home: Home) {
    this.#home = home;
    this.path = home.configPath;
    try {
      this.#before = asBlockList(unlessMissing(() => readFileSync(this.path, "utf8")) ?? "");
    } catch (error) {
      throw new Refusal("invalid", `Cannot read ${this.path}: ${messageOf(error)}`);
    }
    this.#text = this.#before;
  }

  has(id: string): boolean {
    return this.#entries(id).length > 0;
  }

  isOn(id: string): boolean {
    return this.has(id) && this.#last(id, "disabled")?.node.get("disabled") !== true;
  }

  /** Read from the whole file's value, since a setting may use another row's anchor. */
  settings(id: string): JsonObject {
    const rows = asArray(parseDocument(this.#text).toJS()).map(asObject);
    const entries = rows.flatMap((row) => [row, ...asArray(row?.insert).map(asObject)]);
    return asObject(entries.findLast((entry) => entry?.id === id && "config" in entry)?.config) ?? {};
  }

  assertAdmits(id: string): void {
    const removals = id === RECORDER.id ? handInstallRemovals(this.#home) : [];
    if (removals.length === 0) return;
    throw new Refusal(
      "conflict",
      "A profile has the recorder already, and dsh cannot load it twice. " +
        `Run this, which keeps its settings, then connect again:\n  ${removals.join("\n  ")}`,
    );
  }

  setPlugin(id: string, settings: JsonObject, switchOn: boolean): void {
    this.#assertWrittenOut(id);
    const entries = this.#entries(id);
    const inserted = entries.find(({ row, node }) => node !== row.node);
    // dsh skips a row for a plugin that no earlier one has inserted.
    if (!inserted) this.#text = addRow(this.#text, { insert: [{ id, name: moduleOf(id) }] }, entries[0]?.row);
    else if (inserted.node.get("name") !== moduleOf(id)) this.#set(inserted, ["name"], moduleOf(id));
    if (switchOn && !this.isOn(id)) this.#set(this.#last(id, "disabled"), ["disabled"], false);

    if (!isMap(this.#last(id, "config")?.node.get("config"))) {
      this.#text = addRow(this.#text, { id, config: settings });
      return;
    }
    const present = this.settings(id);
    for (const name of Object.keys({ ...present, ...settings })) {
      if (!isDeepStrictEqual(present[name], settings[name]))
        this.#set(this.#last(id, "config"), ["config", name], settings[name]);
    }
  }

  removePlugin(id: string): void {
    // From the end, so that the places of the others stay true.
    for (const entry of this.#entries(id).toReversed()) {
      if (insertedBy(entry.row).length > 1) this.#set(entry, [], undefined);
      else this.#text = removeRow(this.#text, entry.row);
    }
  }

  pendingSave(): Change[] {
    if (this.#text === this.#before) return [];
    // This throws if an edit left the file broken, such as by removing an anchor that another row uses.
    rowsOf(this.#text);
    if (existsSync(this.path)) {
      accessSync(this.path, constants.W_OK);
      return [
        {
          what: `edit ${this.path}`,
          make: () => rewriteConfig(this.path, orEmptyList(this.#text), NOTHING_FOR_OTHERS),
        },
      ];
    }
    accessSync(this.#home.folder, constants.W_OK);
    return [{ what: `write ${this.path}`, make: () => this.#create() }];
  }

  #create(): void {
    writeAtomically(this.path, this.#text);
    const { uid, gid } = statSync(this.#home.folder);
    if (process.getuid?.() === 0) chownSync(this.path, uid, gid);
  }

  #entries(id: string): Entry[] {
    return rowsOf(this.#text).flatMap((row): Entry[] => [
      ...(isNamed(row.node, id) ? [{ row, node: row.node, path: [] }] : []),
      ...insertedBy(row).flatMap((node, at) => (isNamed(node, id) ? { row, node, path: ["insert", at] } : [])),
    ]);
  }

  /** The entry whose field counts: a later one replaces an earlier one whole. */
  #last(id: string, field: string): Entry | undefined {
    return this.#entries(id).findLast(({ node }) => node.has(field));
  }

  /** An undefined value deletes. */
  #set(entry: Entry | undefined, field: string[], value: unknown): void {
    if (!entry) return;
    const path = [0, ...entry.path, ...field];
    this.#text = editRow(this.#text, entry.row, (list) =>
      value === undefined ? list.deleteIn(path) : list.setIn(path, value),
    );
  }

  #assertWrittenOut(id: string): void {
    const config: unknown = this.#last(id, "config")?.node.get("config", true);
    const nodes = isMap(config) ? READ_BACK.map((name) => config.get(name, true)) : [config];
    if (!nodes.some(isComputed)) return;
    throw new Refusal(
      "conflict",
      `In ${this.path}, ${id} takes a setting from an expression or an alias, which connect cannot follow. ` +
        `Write out or remove its ${READ_BACK.join(", ")}.`,
    );
  }
}
