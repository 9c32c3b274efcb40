// Without imports, since the browser bundles it too.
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
