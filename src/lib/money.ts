const dollars = (options: Intl.NumberFormatOptions): Intl.NumberFormat =>
  new Intl.NumberFormat("en-US", { style: "currency", currency: "USD", ...options });

const [inCents, inDigits] = [dollars({}), dollars({ minimumSignificantDigits: 2, maximumSignificantDigits: 2 })];

/** A small cost keeps two digits, so that only what is free shows as nothing. */
export function formatCost(usd: number | null): string {
  if (usd === null) return "no price";
  return (usd === 0 || Math.abs(usd) >= 0.1 ? inCents : inDigits).format(usd);
}
