import type { Measurement } from "./peers/peer.ts";
import type { RecallFigures } from "./recall.ts";
import type { RecorderCost } from "./recorder.ts";
import { atLeast, atMost, MB, type Row, shown, table } from "./table.ts";
import { STAGE_SPANS, type Stage, type Volume } from "./volume.ts";

export interface Figures {
  volume?: Volume;
  recorder?: RecorderCost;
  recall?: RecallFigures;
  peers: (Measurement & { name: string })[];
  /** Of the parts that set their own figures against their targets. */
  rows: Row[];
}

const TIMES_FASTER_THAN: Record<string, number> = { MLflow: 50, Phoenix: 20, "Jaeger with Badger": 2.5 };

const rateOf = ({ seconds }: Stage): number => STAGE_SPANS / seconds;

function volumeRows(volume: Volume, peers: Figures["peers"]): Row[] {
  const rates = volume.stages.map(rateOf);
  const [first = 0, last = 0] = [rates[0], rates.at(-1)];
  const disk = volume.stages.flatMap(({ disk }) => disk ?? []);
  const reads = (when: string, times: Volume["reads"]): Row[] =>
    Object.entries(times).map(([name, ms]) => atMost(`p95, ${name}${when}`, ms, name === "search" ? 300 : 100, " ms"));
  return [
    ...peers.flatMap(({ name, spans, seconds }) => {
      const target = TIMES_FASTER_THAN[name];
      return target ? [atLeast(`Ingest over ${name}`, first / (spans / seconds), target, "×")] : [];
    }),
    atLeast("Ingest over bare decoding", first / volume.decoding, 0.1),
    ...(disk.length > 0 ? [atMost("Disk over wire bytes, at its worst", Math.max(...disk), 0.51)] : []),
    atMost(`First ingest rate over that at ${shown(rates.length * STAGE_SPANS)} spans`, first / last, 1.5, "×"),
    ...reads("", volume.reads),
    ...Object.entries(volume.slices).map(([name, [median = 0, p95 = 0]]) =>
      atMost(`p95, ${name} (median ${shown(median)} ms)`, p95, 300, " ms"),
    ),
    ...reads(", during ingest", volume.readsDuringIngest),
    atMost("Peak resident memory", volume.peakMemory / MB, 400, " MB"),
    atMost(`The same after a flood that got ${volume.flood.refusals} 503s`, volume.flood.peakMemory / MB, 400, " MB"),
  ];
}

const stageRow = (stage: Stage, index: number): Row => [
  `Spanwheel, up to ${shown((index + 1) * STAGE_SPANS)} spans`,
  shown(rateOf(stage)),
  stage.disk ? shown(stage.disk) : "",
  `${stage.searchSeconds.toFixed(1)} s`,
  `${shown((stage.processorSeconds / STAGE_SPANS) * 1e6)} µs`,
];

const rateRows = ({ volume, peers }: Figures): Row[] => [
  ...(volume ? [["Bare decoding", shown(volume.decoding), "", "", ""], ...volume.stages.map(stageRow)] : []),
  ...peers.map(({ name, version, spans, seconds, diskBytes, wireBytes }) => [
    `${name} ${version}, ${shown(spans)} spans`,
    shown(spans / seconds),
    shown(diskBytes / wireBytes),
    "",
    "",
  ]),
];

export function report(figures: Figures): string {
  const { volume, recorder, recall, peers, rows } = figures;
  const targets = [...(volume ? volumeRows(volume, peers) : []), ...rows];
  if (recorder) targets.push(atMost("p99, the recorder's hooks for a tool call", recorder.hookMs.p99, 0.2, " ms"));
  if (recall) {
    const stored = `${shown(recall.lessons + recall.memories)} lessons and memories`;
    targets.push(atMost(`p95, recall among ${stored}`, recall.p95, 20, " ms"));
  }
  const rates = ["System", "Spans a second", "Disk over wire bytes", "Search catches up in", "Processor time a span"];
  const tables = [
    [rates, ...rateRows(figures)],
    [["Measure", "Result", "Target", ""], ...targets],
  ];
  return tables
    .filter((rows) => rows.length > 1)
    .map(table)
    .join("\n\n");
}
