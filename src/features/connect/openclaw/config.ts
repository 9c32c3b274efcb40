import { accessSync, constants, readFileSync } from "node:fs";
import { Refusal } from "../../../lib/errors.ts";
import { asArray, asObject, isObject, type JsonObject } from "../../../lib/json.ts";
import { messageOf } from "../../../lib/text.ts";
import type { Change } from "../changes.ts";
import { type Home, type PluginConfig, rewriteConfig } from "../home.ts";
import { countComments, editJson5, parseJson5 } from "../json5-edit.ts";

/** A home's openclaw.json. OpenClaw's own commands rewrite that file without its comments, so we edit it in place. */
export class HostConfig implements PluginConfig {
  readonly path: string;
  #text: string;
  readonly #root: JsonObject;

  constructor({ configPath }: Home) {
    this.path = configPath;
    this.#text = readFileSync(configPath, "utf8");
    try {
      const root = parseJson5(this.#text);
      if (!isObject(root)) throw new Error("it does not hold an object");
      this.#root = root;
    } catch (error) {
      throw new Refusal("invalid", `Cannot read ${configPath}: ${messageOf(error)}`);
    }
  }

  section(name: string): JsonObject {
    return asObject(this.#root[name]) ?? {};
  }

  get #plugins(): JsonObject {
    return this.section("plugins");
  }

  entry(id: string): JsonObject | undefined {
    return asObject(asObject(this.#plugins.entries)?.[id]);
  }

  has(id: string): boolean {
    return this.entry(id) !== undefined;
  }

  isOn(id: string): boolean {
    const entry = this.entry(id);
    return entry !== undefined && entry.enabled !== false;
  }

  settings(id: string): JsonObject {
    return asObject(this.entry(id)?.config) ?? {};
  }

  /** Refuses where the owner has ruled the plugin out: that choice is not ours to undo. */
  assertAdmits(id: string): void {
    const { enabled, deny } = this.#plugins;
    const rule =
      (enabled === false && "plugins.enabled is false") || (asArray(deny).includes(id) && `plugins.deny lists ${id}`);
    if (rule) throw new Refusal("conflict", `OpenClaw would not load the plugin: ${rule} in ${this.path}.`);
  }

  assertMayInstall(builtFolder: string): void {
    if (asObject(this.section("security").installPolicy)?.enabled !== true) return;
    throw new Refusal(
      "forbidden",
      `${this.path} has an install policy, which a copy would get around. Run this, then connect again:\n` +
        `  openclaw plugins install ${JSON.stringify(builtFolder)} --force --accept-capabilities`,
    );
  }

  /** Whether an allow list could stand in another file, where we do not see it. */
  get includesPlugins(): boolean {
    return "$include" in this.#root || "$include" in this.#plugins;
  }

  setEntry(id: string, entry: JsonObject): void {
    const { allow, entries } = this.#plugins;
    // No list, or an empty one, allows every plugin; starting one would shut all the others out.
    const isShutOut = asArray(allow).length > 0 && !asArray(allow).includes(id);
    this.#root.plugins = {
      ...this.#plugins,
      ...(isShutOut && { allow: [id, ...asArray(allow)] }),
      entries: { ...asObject(entries), [id]: entry },
    };
  }

  setPlugin(id: string, settings: JsonObject, switchOn: boolean): void {
    const entry = this.entry(id);
    this.setEntry(id, {
      ...entry,
      ...(switchOn && { enabled: true }),
      hooks: { ...asObject(entry?.hooks), allowConversationAccess: true },
      config: settings,
    });
  }

  removePlugin(id: string): void {
    const plugins = this.#plugins;
    const allowed = asArray(plugins.allow).filter((other) => other !== id);
    // Emptying the list would let every plugin in.
    if (allowed.length > 0) plugins.allow = allowed;
    if (!this.entry(id)) return;
    delete asObject(plugins.entries)?.[id];
    this.#dropIfBare(plugins, "entries");
    this.#dropIfBare(this.#root, "plugins");
  }

  get diagnostics(): JsonObject {
    return this.section("diagnostics");
  }

  set diagnostics(section: JsonObject) {
    this.#root.diagnostics = section;
    this.#dropIfBare(this.#root, "diagnostics");
  }

  pendingSave(): Change[] {
    if (this.#edited() === this.#text) return [];
    const lock = ["OPENCLAW_CONFIG_READONLY", "OPENCLAW_NIX_MODE"].find((name) => process.env[name] === "1");
    if (lock)
      throw new Refusal(
        "forbidden",
        `${lock} is set, so ${this.path} is not ours to edit. See docs/openclaw.md for the entry to add.`,
      );
    accessSync(this.path, constants.W_OK);
    return [{ what: `edit ${this.path}`, make: () => this.#save() }];
  }

  /** Takes out an object that holds nothing, not even a comment. */
  #dropIfBare(parent: JsonObject, name: string): void {
    const [value, comments] = [parent[name], countComments(this.#edited())];
    if (Object.keys(asObject(value) ?? {}).length > 0) return;
    delete parent[name];
    if (countComments(this.#edited()) < comments) parent[name] = value;
  }

  #save(): void {
    this.#text = this.#edited();
    rewriteConfig(this.path, this.#text);
  }

  #edited(): string {
    return editJson5(this.#text, this.#root);
  }
}
