import type { IncomingHttpHeaders } from "node:http";

const FORWARDING_HEADER = /^(forwarded|via|x-forwarded-.*|x-real-ip|cf-connecting-ip|true-client-ip)$/;

export const isLoopbackName = (host: string): boolean => /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);

/** A public URL means a proxy, and one that sends no forwarding headers would make all its clients look local. */
export const trustsLoopback = (service: { host: string; requireKeys?: boolean; publicUrl?: string }): boolean =>
  isLoopbackName(service.host) && !service.requireKeys && !service.publicUrl;

/**
 * Whether a request on a loopback socket also comes from this machine's own programs: not through a proxy,
 * and not from a web page of another origin or one whose name was pointed at 127.0.0.1.
 */
export function isLocalRequest(headers: IncomingHttpHeaders): boolean {
  const { host = "", origin } = headers;
  if (!isLoopbackName(host.replace(/:\d+$/, ""))) return false;
  if (origin !== undefined && origin !== `http://${host}`) return false;
  return !Object.keys(headers).some((name) => FORWARDING_HEADER.test(name));
}
