/** People give a service's address with or without the path for traces. `route` is already percent-encoded. */
export function routeUrl(endpoint: string, route: string, search = ""): string {
  const url = new URL(endpoint);
  url.pathname = url.pathname.replace(/(\/v1\/traces)?\/?$/, "") + route;
  if (search) url.search = search;
  return url.href;
}
