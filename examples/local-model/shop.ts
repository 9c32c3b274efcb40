// A tiny shop in memory, and the three tools that work on it.
const STOCK = new Map([
  ["kettle", 12],
  ["toaster", 0],
  ["desk lamp", 7],
  ["backpack", 3],
  ["umbrella", 25],
  ["water bottle", 0],
]);
const STATES = ["processing", "shipped", "processing", "delivered"] as const;

export const PRODUCTS = [...STOCK.keys()];
export const FIRST_ORDER = 1000;
export const ORDER_COUNT = 400;

export type Result = Record<string, string | number | undefined>;
export type Tools = Map<string, (given: Record<string, unknown>) => Result>;

const define = (name: string, description: string, field: string, meaning: string) => ({
  name,
  description,
  parameters: { type: "object", properties: { [field]: { type: "string", description: meaning } }, required: [field] },
});

export const DEFINITIONS = [
  define("get_order", "Get an order's item and status.", "order_id", "The order's id"),
  define("cancel_order", "Cancel an order that has not shipped.", "order_id", "The order's id"),
  define("check_stock", "Get how many of a product are in stock.", "product", "The product's name"),
];

/** Each conversation gets a shop of its own, so that none depends on the ones before it. */
export function openShop(): Tools {
  const orders = new Map<string, { item?: string; status?: string }>(
    Array.from({ length: ORDER_COUNT }, (_, at) => [
      `A-${FIRST_ORDER + at}`,
      { item: PRODUCTS[at % PRODUCTS.length], status: STATES[at % STATES.length] },
    ]),
  );
  const unknown = (id: unknown): Result => ({ error: `no order ${id}; an id is A- and four digits` });

  function get_order({ order_id }: Record<string, unknown>): Result {
    const order = orders.get(String(order_id));
    return order ? { order_id: String(order_id), ...order } : unknown(order_id);
  }

  function cancel_order({ order_id }: Record<string, unknown>): Result {
    const order = orders.get(String(order_id));
    if (!order) return unknown(order_id);
    if (order.status !== "processing") return { error: `order ${order_id} is already ${order.status}` };
    order.status = "cancelled";
    return { order_id: String(order_id), ...order };
  }

  function check_stock({ product }: Record<string, unknown>): Result {
    const name = String(product).toLowerCase();
    const in_stock = STOCK.get(name);
    return in_stock === undefined
      ? { error: `no product ${name}; we sell ${PRODUCTS.join(", ")}` }
      : { product: name, in_stock };
  }

  return new Map(Object.entries({ get_order, cancel_order, check_stock }));
}
