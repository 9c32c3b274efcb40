export const MAX_TASKS = 5000;
/** For a task's input and reference, and so for the corrections that become references. */
export const MAX_TEXT_LENGTH = 16_000;
export const MAX_FILE_BYTES = 4 * 1024 * 1024;
export const MAX_DRAFTED = 50;
