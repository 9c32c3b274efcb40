import { Command, Option } from "commander";
import { withExistingStore, withStore } from "../../../app/cli/data.ts";
import { commaList, integerBetween } from "../../../lib/terminal/arguments.ts";
import { localActor } from "../../../lib/terminal/local-actor.ts";
import { oneLine, print } from "../../../lib/terminal/output.ts";
import { ownCommand } from "../../../lib/terminal/own-command.ts";
import { readTextFile } from "../../../lib/terminal/text-file.ts";
import { AgentName } from "../../../model/fields.ts";
import { type DataOptions, withDataOptions } from "../../command-options.ts";
import { describeCandidate, type LessonChange, Proposal, propose } from "../../releases/index.ts";
import { addLesson, curate, LessonInput, lessonsToRetire, listLessons, viewLesson } from "../review.ts";
import { LESSON_STATUSES, type LessonStatus } from "../lesson.ts";
import { describeLesson, describeLessons } from "./lesson-text.ts";

interface ListOptions extends DataOptions {
  status?: LessonStatus;
  harmful?: boolean;
  limit: number;
  cursor?: number;
}

type AddOptions = DataOptions & Partial<Record<"file" | "situation" | "name" | "replaces", string>>;

interface ReleaseOptions extends DataOptions {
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

const CURATIONS = [
  ["dismiss", "turn a lesson down, and its repeats with it", "dismissed"],
  ["restore", "propose a dismissed, replaced or retired lesson again", "proposed"],
  ["remove", "erase a lesson that is not being served", "removed"],
] as const;

export function lessonCommand(): Command {
  const command = new Command("lesson").alias("lessons").description("review and release what an agent has learned");

  withDataOptions(command.command("list"))
    .description("list lessons and skills, newest first")
    .argument("<agent>")
    .addOption(new Option("--status <status>", "only these").choices(LESSON_STATUSES))
    .addOption(new Option("--harmful", "only served ones that should be retired").conflicts("status"))
    .option("--limit <number>", "how many", integerBetween(1, 1000), 50)
    .option("--cursor <cursor>", "continue an earlier listing", integerBetween(0, Number.MAX_SAFE_INTEGER))
    .action(async (agent: string, options: ListOptions) => {
      const page = await withExistingStore(options, async ({ lessons }) =>
        options.harmful
          ? { items: await lessonsToRetire(lessons, agent), next_cursor: null }
          : listLessons(lessons, { agent, status: options.status }, options),
      );
      print(options, page, describeLessons);
    });

  withDataOptions(command.command("show"))
    .description("show one lesson, with its evidence")
    .argument("<id>")
    .action(async (id: string, options: DataOptions) => {
      print(options, await withExistingStore(options, (store) => viewLesson(store, id)), describeLesson);
    });

  withDataOptions(command.command("add"))
    .description("propose a lesson or a skill, or a rewording of one")
    .argument("<agent>")
    .argument("[text]")
    .option("--file <path>", "take the text from a file")
    .option("--situation <text>", "when it applies, in the words that a request would have")
    .option("--name <name>", "makes it a skill, which may be longer")
    .option("--replaces <id>", "the lesson that it rewords")
    .action(async (typed: string, text: string | undefined, options: AddOptions) => {
      const { file, situation, name, replaces } = options;
      if ((text === undefined) === (file === undefined)) throw new Error("give either the text or --file");
      const agent = AgentName.parse(typed);
      const input = LessonInput.parse({ content: file ? await readTextFile(file) : text, situation, name, replaces });
      const { lesson, isNew } = await withStore(options, (store) => addLesson(store, agent, input, localActor()));
      const said = isNew ? `Proposed ${lesson.id}.` : `${lesson.id} already says this, and is ${lesson.status}.`;
      const next = lesson.status === "proposed" ? ` Release it with: ${ownCommand(`lesson release ${agent}`)}` : "";
      print(options, lesson, () => oneLine(said + next));
    });

  for (const [action, description, status] of CURATIONS) {
    withDataOptions(command.command(action))
      .description(description)
      .argument("<id>")
      .action(async (id: string, options: DataOptions) => {
        await withExistingStore(options, (store) => curate(store, action, id, { name: localActor(), agent: null }));
        print(options, { id, status }, () => `${id} is ${status}.`);
      });
  }

  withDataOptions(command.command("release"))
    .description("propose a release that changes only lessons; by default it adds every proposed one")
    .argument("<agent>")
    .option("--add <ids>", 'lessons to serve, or "proposed"', commaList)
    .option("--retire <ids>", 'lessons to stop serving, or "harmful"', commaList)
    .option("--note <text>", "why this is proposed")
    .action(async (agent: string, options: ReleaseOptions) => {
      const proposal = Proposal.parse({ lessons: changeOf(options), note: options.note });
      const release = await withExistingStore(options, (store) =>
        propose(store, AgentName.parse(agent), proposal, localActor()),
      );
      print(options, release, describeCandidate);
    });

  return command;
}
