// What pages need of tasks, apart from their contract, which would bring zod into their bundle.
export const SPLITS = ["train", "validation", "holdout"] as const;

export const MAX_TASKS = 5000;
export const MAX_CHECKS = 50;
export const MAX_FILE_BYTES = 4 * 1024 * 1024;
export const DEFAULT_MINED = 200;
export const MAX_DRAFTED = 50;
export const DEFAULT_DRAFTED = 20;

export const FORMATS = ["jsonl", "yaml", "csv"] as const;
export type Format = (typeof FORMATS)[number];

/** JSON is YAML too. */
export const FORMAT_OF_EXTENSION: Record<string, Format> = {
  ".jsonl": "jsonl",
  ".ndjson": "jsonl",
  ".yaml": "yaml",
  ".yml": "yaml",
  ".json": "yaml",
  ".csv": "csv",
  ".tsv": "csv",
};
