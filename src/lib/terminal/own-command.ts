/** A command as this user would type it: a clone has no `spanwheel` on its PATH. */
export function ownCommand(words: string): string {
  const isClone = ["start", "spanwheel"].includes(process.env.npm_lifecycle_event ?? "");
  return `${isClone ? "npm run spanwheel --" : "spanwheel"} ${words}`;
}
