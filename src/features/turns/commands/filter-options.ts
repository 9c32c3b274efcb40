// A flag for each filter of the contract.

import { type Command, InvalidArgumentError, Option } from "commander";
import { z } from "zod";
import { TurnFilter } from "../../../api/turn-filter.ts";
import { ATTRIBUTE_PREFIX } from "../../../model/own-attributes.ts";

type Name = keyof typeof TurnFilter.shape;

/** The others follow from their names: `user_id` is `--user <id>`, and `tool_outcome` is `--tool-outcome <outcome>`. */
const FLAGS: Partial<Record<Name, string>> = {
  q: "--search <words>",
  from: "--from <time>",
  to: "--to <time>",
  rollouts: "--rollouts <boolean>",
  finding: "--finding <id>",
  reward: "--reward <level>",
  missing: "--missing <field>",
};

function optionOf(name: Name): Option {
  const schema: z.ZodType = TurnFilter.shape[name].unwrap();
  const flag = FLAGS[name] ?? `--${name.replace(/_id$/, "").replaceAll("_", "-")} <${name.split("_").at(-1)}>`;
  const option = new Option(
    flag,
    schema.description?.replace(/^./, (first) => first.toLowerCase()),
  );
  if (schema instanceof z.ZodEnum) return option.choices(schema.options.map(String));
  return option.argParser((text) => {
    const { data, error } = schema.safeParse(text);
    if (error) throw new InvalidArgumentError(`It ${error.issues[0]?.message}.`);
    return data;
  });
}

function withAttribute(text: string, earlier: TurnFilter = {}): TurnFilter {
  const [, key, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (!key) throw new InvalidArgumentError("Give a key and a value, such as tenant=acme.");
  return { ...earlier, [ATTRIBUTE_PREFIX + key]: value };
}

const namesBut = (except: Name[]): Name[] => TurnFilter.keyof().options.filter((name) => !except.includes(name));

/** `except` are the filters that the command lacks, or gives a meaning of its own. */
export function withTurnFilters(command: Command, { except = [] }: { except?: Name[] } = {}): Command {
  for (const name of namesBut(except)) command.addOption(optionOf(name));
  return command.option("--attr <key=value>", "turns with this attribute of your own; may be repeated", withAttribute);
}

export const turnFilterOf = (options: object): TurnFilter => ({
  ...Object.fromEntries(namesBut([]).map((name) => [name, Reflect.get(options, optionOf(name).attributeName())])),
  ...Reflect.get(options, "attr"),
});
