import { Command } from "commander";
import { describeComparison } from "../../../api/ranker-text.ts";
import type { Replay, ReplayedTurn } from "../../../api/replay.ts";
import { integerBetween } from "../../../lib/terminal/arguments.ts";
import { dim, oneLine, print } from "../../../lib/terminal/output.ts";
import { stopSignal } from "../../../lib/terminal/stop-signal.ts";
import { truncate } from "../../../lib/text.ts";
import { type ApiOptions, withApiOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import { paintOutcome } from "../../outcome-text.ts";
import { lessonSummary } from "./lesson-text.ts";

interface ReplayOptions extends ApiOptions {
  candidate?: string;
  conversation?: string;
  limit: number;
  run?: boolean;
}

const WIDTH = 100;
const brief = (text: string): string => truncate(oneLine(text), WIDTH);

function describeArm({ arm, lessons, memories, run }: ReplayedTurn["arms"][number]): string[] {
  const recalled = [
    ...lessons.map((lesson) => `${lesson.id}  ${lessonSummary(lesson)}`),
    ...memories.map(({ id, content }) => `${id}  ${content}`),
  ].map(brief);
  const ran =
    run &&
    ("excluded" in run
      ? `not run: ${oneLine(run.excluded)}`
      : brief(`answers: ${run.output ?? run.error ?? "nothing"}`));
  const lines = [...(recalled.length > 0 ? recalled : [dim("recalls nothing")]), ...(ran ? [ran] : [])];
  return lines.map((line, index) => `  ${(index === 0 ? arm : "").padEnd(10)} ${line}`);
}

function describeTurn({ trajectory_id, outcome, reward, input, arms }: ReplayedTurn): string {
  const heading = `${dim(trajectory_id)}  ${paintOutcome(outcome)}${reward === null ? "" : `, reward ${reward}`}`;
  return [heading, `> ${brief(input)}`, ...arms.flatMap(describeArm)].join("\n");
}

function describeTurns({ agent, arms, items, skipped }: Replay): string {
  const left = skipped > 0 ? [`Turns left out because their input was not recorded: ${skipped}.`] : [];
  if (items.length === 0) return [oneLine(`${agent} has no recorded user turns to replay.`), ...left].join("\n");
  const lessonsOf = ({ arms }: ReplayedTurn, place: number): string =>
    String(
      arms
        .at(place)
        ?.lessons.map(({ id }) => id)
        .sort(),
    );
  const changed = items.filter((turn) => lessonsOf(turn, -1) !== lessonsOf(turn, -2)).length;
  const named = arms.flatMap(({ arm, release_id }) => (release_id ? `The ${arm} release is ${release_id}.` : []));
  const finding =
    arms.at(-1)?.arm === "candidate"
      ? `The candidate changes the lessons of ${changed} of ${items.length} turns.`
      : "No candidate waits.";
  return [...items.map(describeTurn), [...named, finding, ...left].join(" ")].join("\n\n");
}

const describeReplay = (replay: Replay): string =>
  [
    describeTurns(replay),
    ...replay.rankers.map(
      ({ arm, comparison }) =>
        `The ${arm} release ranks with ${comparison.ranker_id}. ${describeComparison(comparison)}`,
    ),
  ].join("\n\n");

export function replayCommand(cli: Cli): Command {
  return withApiOptions(new Command("replay"))
    .description("show what recorded turns would recall with no release, the active one and a candidate")
    .argument("<agent>")
    .argument("[trajectories...]", "turn ids (default: the newest user turns)")
    .option("--candidate <id>", "any release (default: the newest candidate)")
    .option("--conversation <id>", "turns of this conversation")
    .option("--limit <number>", "how many turns", integerBetween(1, 1000), 20)
    .option("--run", "also have a rollout worker run each turn under each release, tools and all")
    .action(async (agent: string, trajectories: string[], options: ReplayOptions) => {
      const { candidate, conversation: conversation_id, limit, run } = options;
      const body = { candidate, trajectories, conversation_id, limit, run };
      // Stopped outright, it would leave its rollouts queued for a worker to run later.
      const signal = run ? stopSignal() : undefined;
      const input = { params: { agent }, body, signal };
      const replayed = await cli.api(options, (api) => api.call("POST /v1/agents/:agent/replay", input));
      print(options, replayed, describeReplay);
    });
}
