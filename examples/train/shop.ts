// A shop's records, and the four tools that look things up in them.
const words = (text: string): string[] => text.split(" ");

export const PRODUCTS = words(
  "kettle toaster lamp backpack umbrella blender pillow mirror hammer ladder blanket bicycle wallet teapot candle helmet jacket printer carpet guitar camera stool towel fridge",
);
export const CITIES = words(
  "Leeds Madrid Oslo Dublin Vienna Porto Berlin Glasgow Lyon Milan Prague Bristol Munich Zurich Lisbon Warsaw Cardiff Naples Geneva Hamburg Bergen Turin Antwerp Seville",
);
export const EMAILS = words("ada ben cleo dan eva finn gus hana ivo jon kim leo").flatMap((name) =>
  words("example.com example.org").map((host) => `${name}@${host}`),
);
export const ORDERS = Array.from({ length: 60 }, (_, at) => String(1000 + ((at * 1777) % 9000)));

interface Tool {
  parameter: string;
  /** All that it can be asked about. */
  keys: string[];
  read(row: number): string;
}

export const TOOLS = {
  order: { parameter: "order", keys: ORDERS, read: (row) => ["packed", "shipped", "delivered"][row % 3] ?? "" },
  stock: { parameter: "product", keys: PRODUCTS, read: (row) => `${2 + (row % 7)} in stock` },
  hours: { parameter: "city", keys: CITIES, read: (row) => `open from ${7 + (row % 3)} to ${5 + (row % 4)}` },
  points: { parameter: "email", keys: EMAILS, read: (row) => `${10 * (1 + (row % 9))} points` },
} satisfies Record<string, Tool>;
export type ToolName = keyof typeof TOOLS;

export const DEFINITIONS = Object.entries(TOOLS).map(([name, { parameter }]) => {
  const parameters = { type: "object", properties: { [parameter]: { type: "string" } }, required: [parameter] };
  return { type: "function", function: { name, parameters } } as const;
});

/** Throws for a tool, an argument or a record that the shop does not have. */
export function lookUp(name: string, json: string): string {
  const tool: Tool | undefined = Object.hasOwn(TOOLS, name) ? TOOLS[name as ToolName] : undefined;
  if (!tool) throw new Error(`there is no tool ${name}`);
  const wanted = String(JSON.parse(json)[tool.parameter]);
  const row = tool.keys.findIndex((key) => key.toLowerCase() === wanted.toLowerCase());
  if (row < 0) throw new Error(`there is no ${tool.parameter} ${wanted}`);
  return tool.read(row);
}
