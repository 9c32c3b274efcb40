import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { SPANWHEEL } from "../../../model/attributes.ts";
import { readHealth } from "../../../model/spool/health.ts";
import { defaultAgentName, homeAt, recorderSettings } from "../../connect/index.ts";
import { contentOf, fileInput, headOf } from "./bytes.ts";
import { flywheelSource, isCaptureFile } from "./flywheel/index.ts";
import { recognise, recordFormats } from "./formats/index.ts";
import { DATABASE_FILE, databaseTranscripts } from "./openclaw/database.ts";
import { agentFoldersOf, agentTranscripts, History, isAgentFolder } from "./openclaw/index.ts";
import { fileTranscript, folderTranscripts, startsTranscript } from "./openclaw/transcripts.ts";
import { otlpSource } from "./otlp/index.ts";
import type { ReadOptions, Source } from "./source.ts";
import { spoolSources } from "./spool.ts";
import type { Summary } from "./summary.ts";
import { explainUnknown, KNOWN } from "./unknown-file.ts";

const HEAD_BYTES = 64 * 1024;
const HOME_CONFIG = "openclaw.json";

/** Finds the sources in and below paths, by what they hold. */
export class Discovery {
  readonly #options: ReadOptions;
  readonly #summary: Summary;
  readonly #history = new History();
  readonly #formats = recordFormats();
  readonly #sources: Source[] = [];
  /** Whether each place held anything known. By real path, so that neither links nor repeated arguments repeat it. */
  readonly #visited = new Map<string, boolean>();

  constructor(options: ReadOptions, summary: Summary) {
    this.#options = options;
    this.#summary = summary;
  }

  sources(): Source[] {
    return [...this.#sources, ...this.#history.sources()];
  }

  async add(path: string): Promise<void> {
    const standsForFolder = isCaptureFile(basename(path)) || basename(path) === HOME_CONFIG;
    const isKnown = await this.#visit(standsForFolder && existsSync(path) ? dirname(path) : path, true);
    if (!isKnown) this.#summary.problem(path, `nothing here is in a known format. ${KNOWN}`);
  }

  /** A fault is reported here, and counts as known so that it is not reported again. */
  async #attempt(path: string, action: () => Promise<boolean> | Promise<void>): Promise<boolean> {
    try {
      return (await action()) !== false;
    } catch (error) {
      this.#summary.failure(path, error);
      return true;
    }
  }

  #visit(path: string, isNamed = false): Promise<boolean> {
    return this.#attempt(path, async () => {
      const stats = statSync(path);
      if (isNamed && !stats.isFile() && !stats.isDirectory()) throw new Error("not a file; save it to one first");
      const real = realpathSync(path);
      const before = this.#visited.get(real);
      if (before !== undefined) return before;
      this.#visited.set(real, false);
      const isKnown = stats.isDirectory()
        ? await this.#folder(path)
        : stats.isFile() && (await this.#file(path, isNamed));
      if (!isKnown && !isNamed && !stats.isDirectory()) this.#summary.skip(path, "files in no known format");
      this.#visited.set(real, isKnown);
      return isKnown;
    });
  }

  async #folder(folder: string): Promise<boolean> {
    const names = readdirSync(folder).sort();
    const spool = spoolSources(folder, this.#options);
    if (names.includes(HOME_CONFIG) || agentFoldersOf(folder).some(isAgentFolder)) await this.#home(folder);
    else if (isAgentFolder(folder)) await this.#history.add(agentTranscripts(folder), this.#options);
    else if (names.includes("sessions.json")) await this.#history.add(folderTranscripts(folder), this.#options);
    else if (names.some(isCaptureFile)) this.#sources.push(flywheelSource(folder, this.#options));
    else if (spool.length > 0 || readHealth(folder).last_hook) for (const source of spool) this.#sources.push(source);
    else {
      let isKnown = false;
      for (const name of names) {
        if (name.startsWith(".") || name === "node_modules") continue;
        isKnown = (await this.#visit(join(folder, name))) || isKnown;
      }
      return isKnown;
    }
    return true;
  }

  /** What waits in the recorder's spool is taken too, or its turns would be counted twice once it is delivered. */
  async #home(folder: string): Promise<void> {
    const home = homeAt(resolve(folder));
    const { resource, spoolDir } = recorderSettings(home);
    for (const source of spoolSources(spoolDir, this.#options)) this.#sources.push(source);
    // History goes under the name that `connect` gave the install or will give it, so that both meet in one agent.
    const agent = this.#options.agent ?? resource[SPANWHEEL.agent] ?? defaultAgentName(home);
    const options = { ...this.#options, agent };
    for (const agentFolder of agentFoldersOf(folder)) {
      await this.#attempt(agentFolder, () => this.#history.add(agentTranscripts(agentFolder), options));
    }
  }

  async #file(path: string, isNamed: boolean): Promise<boolean> {
    if (basename(path) === DATABASE_FILE) {
      await this.#history.add(databaseTranscripts(path), this.#options);
      return true;
    }
    const input = fileInput(path);
    const head = await headOf(contentOf(input), HEAD_BYTES);
    // The Collector makes its file before it has anything to write.
    if (head.length === 0) this.#summary.skip(path, "empty files");
    else if (startsTranscript(head)) await this.#history.add([fileTranscript(path)], this.#options);
    else {
      const otlp = otlpSource(path, head);
      const how = { formats: this.#formats, options: this.#options, isOtlp: otlp !== undefined };
      const { source = otlp, ...seen } = await recognise(path, input, how);
      if (source) this.#sources.push(source);
      else if (isNamed) throw new Error(explainUnknown(head, seen));
      else return false;
    }
    return true;
  }
}
