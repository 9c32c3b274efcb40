import { Command, Option } from "commander";
import type { LessonDetail } from "../../../api/lessons.ts";
import type { LessonChange } from "../../../api/proposal.ts";
import { commaList, integerBetween } from "../../../lib/terminal/arguments.ts";
import { oneLine, print } from "../../../lib/terminal/output.ts";
import { ownCommand } from "../../../lib/terminal/own-command.ts";
import { readTextFile } from "../../../lib/terminal/text-file.ts";
import { LESSON_STATUSES, type LessonStatus } from "../../../model/memory.ts";
import { type ApiOptions, agentName, withApiOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import { describeCandidate } from "../../releases/index.ts";
import { describeLesson, describeLessons } from "./lesson-text.ts";

interface ListOptions extends ApiOptions {
  status?: LessonStatus;
  harmful?: boolean;
  limit: number;
  cursor?: number;
}

type AddOptions = ApiOptions & Partial<Record<"file" | "situation" | "name" | "replaces", string>>;

interface ReleaseOptions extends ApiOptions {
  add?: string[];
  retire?: string[];
  note?: string;
}

function changeOf({ add, retire }: ReleaseOptions): LessonChange {
  if (!add && !retire) return { add: "proposed" };
  return {
    add: String(add) === "proposed" ? "proposed" : add,
    retire: String(retire) === "harmful" ? "harmful" : retire,
  };
}

const CHANGES = [
  ["dismiss", "POST /v1/lessons/:id/dismiss", "turn a lesson down, and its repeats with it", "dismissed"],
  ["restore", "POST /v1/lessons/:id/restore", "propose a dismissed, replaced or retired lesson again", "proposed"],
  ["remove", "DELETE /v1/lessons/:id", "erase a lesson that is not being served", "removed"],
] as const;

export function lessonCommand(cli: Cli): Command {
  const command = new Command("lesson").alias("lessons").description("review and release what an agent has learned");

  withApiOptions(command.command("list"))
    .description("list lessons and skills, newest first")
    .argument("<agent>")
    .addOption(new Option("--status <status>", "only these").choices(LESSON_STATUSES))
    .addOption(new Option("--harmful", "only served ones that should be retired").conflicts("status"))
    .option("--limit <number>", "how many", integerBetween(1, 1000), 50)
    .option("--cursor <cursor>", "continue an earlier listing", integerBetween(0, Number.MAX_SAFE_INTEGER))
    .action(async (agent: string, options: ListOptions) => {
      const { status, limit, cursor } = options;
      const page = await cli.api(options, async (api) =>
        options.harmful
          ? { ...(await api.call("GET /v1/agents/:agent/lessons/harmful", { params: { agent } })), next_cursor: null }
          : api.call("GET /v1/agents/:agent/lessons", { params: { agent }, query: { status, limit, cursor } }),
      );
      print(options, page, describeLessons);
    });

  withApiOptions(command.command("show"))
    .description("show one lesson, with its evidence")
    .argument("<id>")
    .action(async (id: string, options: ApiOptions) => {
      const lesson = await cli.api(options, (api) => api.call("GET /v1/lessons/:id", { params: { id } }));
      print(options, lesson, describeLesson);
    });

  withApiOptions(command.command("add"))
    .description("propose a lesson or a skill, or a rewording of one")
    .argument("<agent>", "", agentName)
    .argument("[text]")
    .option("--file <path>", "take the text from a file")
    .option("--situation <text>", "when it applies, in the words that a request would have")
    .option("--name <name>", "makes it a skill, which may be longer")
    .option("--replaces <id>", "the lesson that it rewords")
    .action(async (agent: string, text: string | undefined, options: AddOptions) => {
      const { file, situation, name, replaces } = options;
      if ((text === undefined) === (file === undefined)) throw new Error("give either the text or --file");
      const body = { content: text ?? (await readTextFile(file ?? "")), situation, name, replaces };
      const { lesson, isNew } = await cli.api(
        options,
        async (api) => {
          const response = await api.send("POST /v1/agents/:agent/lessons", { params: { agent }, body });
          return { lesson: (await response.json()) as LessonDetail, isNew: response.status === 201 };
        },
        { creates: true },
      );
      const said = isNew ? `Proposed ${lesson.id}.` : `${lesson.id} already says this, and is ${lesson.status}.`;
      const next = lesson.status === "proposed" ? ` Release it with: ${ownCommand(`lesson release ${agent}`)}` : "";
      print(options, lesson, () => oneLine(said + next));
    });

  for (const [action, route, description, status] of CHANGES) {
    withApiOptions(command.command(action))
      .description(description)
      .argument("<id>")
      .action(async (id: string, options: ApiOptions) => {
        await cli.api(options, (api) => api.call(route, { params: { id } }));
        print(options, { id, status }, () => `${id} is ${status}.`);
      });
  }

  withApiOptions(command.command("release"))
    .description("propose a release that changes only lessons; by default it adds every proposed one")
    .argument("<agent>")
    .option("--add <ids>", 'lessons to serve, or "proposed"', commaList)
    .option("--retire <ids>", 'lessons to stop serving, or "harmful"', commaList)
    .option("--note <text>", "why this is proposed")
    .action(async (agent: string, options: ReleaseOptions) => {
      const input = { params: { agent }, body: { lessons: changeOf(options), note: options.note } };
      const release = await cli.api(options, (api) => api.call("POST /v1/agents/:agent/releases", input));
      print(options, release, describeCandidate);
    });

  return command;
}
