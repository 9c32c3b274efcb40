import { InvalidArgumentError } from "commander";

export function amount(text: string): number {
  if (!/^\d*\.?\d+$/.test(text)) throw new InvalidArgumentError("Give a number without a unit, such as 20 or 0.05.");
  return Number(text);
}
