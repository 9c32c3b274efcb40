import type { Log } from "../../../lib/log.ts";
import { explainRejections } from "../../../otlp/replies.ts";
import { Indexer } from "../../../pipeline/indexer.ts";
import { Ingest } from "../../../pipeline/ingest.ts";
import type { TrajectoryStores } from "../../../storage/span-store.ts";
import { type DescribeHome, Discovery } from "./discover.ts";
import { Intake } from "./intake.ts";
import { isRecorded } from "./recorded.ts";
import { type FormatTally, Report, type Summary } from "./report.ts";
import { type Finding, FORMATS, type ReadOptions, type Source } from "./source.ts";

export interface ImportOptions extends ReadOptions {
  describeHome: DescribeHome;
  onProgress?(share: number): void;
}

/** Where spans go. Without one, sources are only read and checked. */
export interface Target {
  stores: TrajectoryStores;
  log: Log;
}

/** A fault in a source ends that source alone. A fault in the store is not caught here, and ends the import. */
async function* findingsIn(source: Source, report: Report, onBytes: (count: number) => void): AsyncGenerator<Finding> {
  try {
    yield* source.read(onBytes);
  } catch (error) {
    report.failure(source.path, error);
  }
}

async function discover(paths: string[], options: ImportOptions, report: Report): Promise<Source[]> {
  const { agent, content, describeHome } = options;
  const discovery = new Discovery({ agent, content }, report, describeHome);
  for (const path of paths) await discovery.add(path);
  return discovery.sources();
}

export async function importPaths(paths: string[], options: ImportOptions, target?: Target): Promise<Summary> {
  const report = new Report();
  const sources = await discover(paths, options, report);
  const total = sources.reduce((sum, { bytes }) => sum + bytes, 0);
  let done = 0;
  const indexer = target && (await Indexer.open(target.stores, target.log));
  const ingest = indexer && new Ingest(target.stores, indexer);
  const intake = ingest && new Intake(target.stores.traces, ingest);

  async function take(finding: Finding, path: string, tally: FormatTally): Promise<void> {
    if (finding.type === "problem") return report.problem(finding.path ?? path, finding.message, finding.line);
    if (finding.type === "skipped") return report.skip(path, finding.reason);
    const isBuilt = finding.type === "turn";
    if (isBuilt && target && (await isRecorded(target.stores.turns, finding))) {
      if (finding.lineage.length === 1) report.skip(path, "turns that were recorded already");
      return;
    }
    const onNew = (spans: number): void => {
      tally.new_spans += spans;
      if (isBuilt && finding.lineage.length === 1) tally.new_turns = (tally.new_turns ?? 0) + 1;
    };
    const onRejected = (reasons: string[]): void => report.problem(path, explainRejections(reasons));
    const onErased = (): void => report.skip(path, "spans of what was erased");
    tally.spans += finding.spans.length;
    if (intake) await intake.add({ spans: finding.spans, isBuilt, onNew, onRejected, onErased });
    else onNew(finding.spans.length);
  }

  for (const format of FORMATS) {
    const ofFormat = sources.filter((source) => source.format === format);
    if (ofFormat.length === 0) continue;
    const tally = report.begin(format, ofFormat.length);
    // Whether a turn is recorded already is asked of derived turns.
    if (tally.new_turns !== null) await indexer?.catchUp();
    for (const source of ofFormat) {
      const end = done + source.bytes;
      const advance = (bytes: number): void => {
        done = Math.min(end, done + bytes);
        options.onProgress?.(done / Math.max(1, total));
      };
      for await (const finding of findingsIn(source, report, advance)) await take(finding, source.path, tally);
      advance(source.bytes);
    }
    await intake?.flush();
    await ingest?.finish();
  }
  return report.summary;
}
