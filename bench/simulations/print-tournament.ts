// Prints the table in docs/tournaments.md.
import { FIELDS, simulateTournaments } from "./tournament.ts";

const TOURNAMENTS = 1000;

console.log("| Field | Tasks | Found | Runs | Coverage | Winners' coverage |");
for (const [field, gains] of Object.entries({ ...FIELDS, equal: FIELDS.level.map(() => 0) })) {
  for (const tasks of [25, 50, 100, 200]) {
    const figures = Object.values(await simulateTournaments(gains, tasks, TOURNAMENTS));
    console.log(`| ${field} | ${tasks} | ${figures.map((share) => `${(100 * share).toFixed(1)}%`).join(" | ")} |`);
  }
}
