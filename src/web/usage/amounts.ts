import type { Used } from "../../api/usage.ts";
import { MEASURES, type Measure, nounOf } from "../../model/usage.ts";
import type { Column } from "../components/table.tsx";
import { formatCompact, formatCount, sentence } from "../lib/format.ts";

const BYTE_UNITS = ["B", "kB", "MB", "GB", "TB"];

function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(bytes || 1) / 3), BYTE_UNITS.length - 1);
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${BYTE_UNITS[power]}`;
}

export const titleOf = (measure: Measure): string => sentence(nounOf(measure));

export const formatAmount = (measure: Measure, amount: number): string =>
  measure === "bytes" ? formatBytes(amount) : formatCompact(amount);

export const AMOUNT_COLUMNS: Column<Used>[] = [
  ...MEASURES.map(
    (measure): Column<Used> => ({
      header: titleOf(measure),
      kind: "number",
      cell: (used) => formatCount(used[measure]),
    }),
  ),
  { header: "Refused exports", kind: "number", cell: ({ refused_exports }) => formatCount(refused_exports) },
];
