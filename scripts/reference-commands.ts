// The page of commands, from the definitions that `--help` prints.
import type { Argument, Command, Option } from "commander";
import { buildProgram } from "../src/app/index.ts";
import { anchorOf, capitalised, code, sentences, table } from "./reference-markdown.ts";

/** So many commands take these that they are explained once. */
const SHARED = [
  "--data",
  "--database-url",
  "--clickhouse-url",
  "--json",
  "--url",
  "--key",
  "--operator",
  "--password-stdin",
];

const leavesOf = (command: Command): Command[] =>
  command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command];

const nameOf = (command: Command): string =>
  command.parent?.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name();

function meaningOf(part: Argument | Option): string {
  const { description, argChoices, defaultValue, defaultValueDescription = defaultValue } = part;
  return sentences(
    capitalised(description),
    argChoices && `One of ${argChoices.map(code).join(", ")}`,
    defaultValue !== undefined && `Default: ${code(String(defaultValueDescription))}`,
    "envVar" in part && part.envVar && `Variable: ${code(part.envVar)}`,
  );
}

const rowOf = (option: Option): string[] => [code(option.flags), meaningOf(option)];
const textOf = (option: Option): string => rowOf(option).join();

/** A command may give a shared flag a meaning of its own, so only the commonest meaning is shared. */
function sharedAmong(commands: Command[]): Option[] {
  const options = commands.flatMap((command) => command.options);
  return SHARED.flatMap((flag) => {
    const meanings = Map.groupBy(
      options.filter(({ long }) => long === flag),
      textOf,
    );
    return [...meanings.values()].sort((a, b) => b.length - a.length)[0]?.[0] ?? [];
  });
}

function sectionOf(command: Command, shared: Option[]): string[] {
  const isShared = (option: Option): boolean => shared.map(textOf).includes(textOf(option));
  const options = command.options.filter(({ hidden }) => !hidden);
  const common = options.filter(isShared).map(({ long = "" }) => code(long));
  const described = command.registeredArguments.filter(meaningOf);
  return [
    `## ${nameOf(command)}`,
    sentences(capitalised(command.description())),
    `\`\`\`\nspanwheel ${nameOf(command)} ${command.usage()}\n\`\`\``,
    table(
      ["Argument or option", "Meaning"],
      [
        ...described.map((argument) => [code(argument.name()), meaningOf(argument)]),
        ...options.filter((option) => !isShared(option)).map(rowOf),
      ],
    ),
    sentences(common.length > 0 && `[Shared options](#shared-options): ${common.join(", ")}`),
  ];
}

export function commandsPage(): string[] {
  const program = buildProgram();
  const commands = leavesOf(program);
  const shared = sharedAmong(commands);
  const overview = program.commands.map((command) => [
    leavesOf(command)
      .map(nameOf)
      .map((name) => `[${name}](#${anchorOf(name)})`)
      .join(", "),
    capitalised(command.description()),
  ]);
  return [
    "# Commands",
    table(["Commands", "Purpose"], overview),
    "## Shared options",
    table(["Option", "Meaning"], shared.map(rowOf)),
    "A typed `--data` wins over `SPANWHEEL_DATABASE_URL` and `SPANWHEEL_CLICKHOUSE_URL`.",
    ...commands.flatMap((command) => sectionOf(command, shared)),
  ];
}
