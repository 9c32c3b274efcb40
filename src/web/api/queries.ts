import {
  keepPreviousData,
  MutationCache,
  QueryCache,
  QueryClient,
  type UseQueryOptions,
  type UseQueryResult,
  useQuery,
} from "@tanstack/react-query";
import { type AnswerOf, ApiError, type Arguments, type Input, type Name } from "../../api/client.ts";
import type { LoopSettings } from "../../api/loop-settings.ts";
import type { AgentProfile } from "../../api/profile.ts";
import type { ReleaseView } from "../../api/releases.ts";
import type { UiSettings } from "../../api/service.ts";
import type { SessionView } from "../../api/session.ts";
import type { AgentStatus } from "../../api/status.ts";
import { useUrlState } from "../lib/url.ts";
import { api } from "./client.ts";

const SESSION = "GET /v1/session";

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    // The service is often on this machine, where it answers though the browser is offline.
    queries: { networkMode: "always", retry: false },
    mutations: { networkMode: "always" },
  },
  queryCache: new QueryCache({
    onError(error, { queryKey }) {
      // The sign-in has ended, or the role has changed.
      if (error instanceof ApiError && [401, 403].includes(error.status) && queryKey[0] !== SESSION)
        void queryClient.invalidateQueries({ queryKey: [SESSION] });
    },
  }),
  // A refusal too may mean that what is on the page is out of date.
  mutationCache: new MutationCache({ onSettled: () => void queryClient.invalidateQueries() }),
});

/** For figures that move: asked for again now and then, and kept on the page while a filter changes. */
export const FOLLOWING = { refetchInterval: 10_000, placeholderData: keepPreviousData };
/** For figures that the service reads every matching turn for. */
export const FOLLOWING_SLOWLY = { ...FOLLOWING, refetchInterval: 60_000 };

type Options<T> = Omit<UseQueryOptions<T>, "queryKey" | "queryFn">;

/** For `useQuery` and `useQueries`. */
const routeQuery = <Of extends Name>(
  name: Of,
  input: Input<Of>,
  options: Options<AnswerOf<Of>> = {},
): UseQueryOptions<AnswerOf<Of>> => ({
  queryKey: [name, input],
  queryFn: () => api.call(name, ...([input] as Arguments<Of>)),
  ...options,
});

export const useRoute = <Of extends Name>(
  name: Of,
  input: Input<Of>,
  options?: Options<AnswerOf<Of>>,
): UseQueryResult<AnswerOf<Of>> => useQuery(routeQuery(name, input, options));

export const useSession = (): UseQueryResult<SessionView> => useRoute(SESSION, {}, { staleTime: 10_000 });

/** Tells whether the role of whoever is signed in allows a route. The service works that out from the contracts. */
export function useMay(): (route: Name) => boolean {
  const refused = useSession().data?.refused;
  return (route) => !refused?.includes(route);
}

export const useSettings = (): UiSettings | undefined => useRoute("GET /v1/settings", {}, { staleTime: 60_000 }).data;

export const useAgents = (): string[] | undefined =>
  useRoute("GET /v1/agents", {}, FOLLOWING).data?.items.map(({ agent }) => agent);

/** The agent chosen in the sidebar, or else all of them. */
export function useChosenAgents(): string[] | undefined {
  const [{ agent }, all] = [useUrlState().params, useAgents()];
  return agent ? [agent] : all;
}

export const agentStatusQuery = (agent: string): UseQueryOptions<AgentStatus> =>
  routeQuery("GET /v1/agents/:agent/status", { params: { agent } }, { refetchInterval: FOLLOWING.refetchInterval });

export const useLoopSettings = (agent: string): UseQueryResult<LoopSettings> =>
  useRoute("GET /v1/agents/:agent/loop-settings", { params: { agent } });

/** The service reads many turns for it, and it seldom changes. */
export const useProfile = (agent: string, enabled = true): UseQueryResult<AgentProfile> =>
  useRoute("GET /v1/agents/:agent/profile", { params: { agent } }, { enabled, staleTime: 60_000 });

export const useReleases = (agent: string | undefined): UseQueryResult<{ items: ReleaseView[] }> =>
  useRoute("GET /v1/agents/:agent/releases", { params: { agent: agent ?? "" } }, { enabled: agent !== undefined });
