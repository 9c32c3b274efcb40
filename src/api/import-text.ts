// What the command and the UI both say about an import.

export const MAX_UPLOAD_BYTES = 256 * 2 ** 20;
export const MAX_UPLOAD_FILES = 1000;
export const UPLOAD_LIMITS = `at most ${MAX_UPLOAD_FILES.toLocaleString("en")} files and ${MAX_UPLOAD_BYTES / 2 ** 20} MiB at a time`;
export const UPLOAD_TOO_LARGE = `an upload takes ${UPLOAD_LIMITS}; gzip the files, or run spanwheel import, which has no limit`;

/** In the order of reading: what a recorder saw comes before what can only be reconstructed. */
export const IMPORT_FORMATS = [
  "otlp",
  "spool",
  "tempo",
  "jaeger",
  "phoenix",
  "langfuse",
  "openclaw",
  "claude-code",
  "chat",
  "flywheel",
] as const;

export const FORMAT_TITLES: Record<(typeof IMPORT_FORMATS)[number], string> = {
  otlp: "OTLP files",
  spool: "Spool files",
  tempo: "Tempo or Jaeger v3 files",
  jaeger: "Jaeger files",
  phoenix: "Phoenix exports",
  langfuse: "Langfuse exports",
  openclaw: "OpenClaw sessions",
  "claude-code": "Claude Code transcripts",
  chat: "Chat logs",
  flywheel: "Agent Flywheel turns",
};

export const undatedText = (count: number): string =>
  `Conversations with no readable time, dated by their first import: ${count}`;
