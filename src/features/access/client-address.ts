import type { IncomingHttpHeaders } from "node:http";
import { BlockList, isIP, isIPv6 } from "node:net";

/** Where an attempt to sign in comes from. */
export interface ClientAddress {
  address: string;
  /** The address may be a proxy's, with other people behind it. */
  mayBeShared: boolean;
}

const PRIVATE = new BlockList();
for (const range of "127.0.0.0/8 10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 100.64.0.0/10 ::1/128 fc00::/7".split(" ")) {
  const [network = "", bits] = range.split("/");
  PRIVATE.addSubnet(network, Number(bits), isIPv6(network) ? "ipv6" : "ipv4");
}

/** Only a peer on a private network is taken for a proxy, and only for the last hop, which it wrote itself. */
export function addressOf({ ip, headers }: { ip: string; headers: IncomingHttpHeaders }): ClientAddress {
  const forwarded = headers["x-forwarded-for"] ?? headers["x-real-ip"];
  if (!PRIVATE.check(ip, isIPv6(ip) ? "ipv6" : "ipv4")) return { address: ip, mayBeShared: forwarded !== undefined };
  const hops = String(forwarded).split(",");
  // An IPv6 address may end in a zone of any length.
  const last = hops.at(-1)?.split("%")[0]?.trim() ?? "";
  return isIP(last) ? { address: last, mayBeShared: hops.length > 1 } : { address: ip, mayBeShared: true };
}
