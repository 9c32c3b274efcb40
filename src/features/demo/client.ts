export type Post = <T>(path: string, body: object) => Promise<T>;

/** Calls the demo's service with its agents' key. */
export const poster =
  (endpoint: string, key: string, signal: AbortSignal): Post =>
  async <T>(path: string, body: object) => {
    const response = await fetch(endpoint + path, {
      method: "POST",
      headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
      body: JSON.stringify(body),
      signal,
    });
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
    return (await response.json()) as T;
  };
