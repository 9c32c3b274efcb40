// What a tool's name says about how its result is to be read.

import { asObject, asText } from "../lib/json.ts";
import { exitingProgram } from "./command.ts";

const FILE_READER =
  /^(read|cat|view)$|(^|[^a-z])(read|cat|view|open|load|get)[_-]?(text[_-]?)?files?([_-]?contents?)?$|(^|[^a-z])file[_-]?read(er)?$/i;
const PRINTS_FILES = new Set<unknown>(["cat", "head", "tail", "grep", "rg"]);

const wordsIn = (list: string): ((name: string) => boolean) => {
  const known = new Set(list.split(" "));
  return (name) => name.split(/[^A-Za-z]+|(?<=[a-z])(?=[A-Z])/).some((word) => known.has(word.toLowerCase()));
};

export const isFileReader = (tool: string): boolean => FILE_READER.test(tool);

/** The program whose exit code a call's command returns, where its arguments hold a command. */
export function programIn(given: unknown): string | undefined {
  const { command, cmd } = asObject(given) ?? { command: given };
  return exitingProgram(asText(command ?? cmd) ?? "");
}

export const printsFiles = (given: unknown): boolean => PRINTS_FILES.has(programIn(given));
export const namesLogs = wordsIn("log logs grep tail");
export const namesStatus = wordsIn("status state");

export const looksUp = wordsIn(
  "get fetch find lookup look search list query read retrieve show describe view check inspect track poll status state details info history",
);
export const acts = wordsIn(
  "add apply approve book build cancel capture charge create delete deploy exec execute invoke issue make modify move " +
    "pay place post process publish put refund remove reserve restart retry run save schedule send set start stop " +
    "submit sync transfer trigger update upload write",
);
