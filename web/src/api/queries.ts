import { keepPreviousData, QueryClient, queryOptions, useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { useSettled } from "../ui/hooks";
import { answer, api, onJob, Refusal, refusedAs } from "./client";
import type { CorrectedText, Draft, Edits, Forecast, Job, StartRequest } from "./types";

const BUSY = 1000; // milliseconds between polls
const IDLE = 5000;
export const PAGE = 60;

export const queries = new QueryClient({
  defaultOptions: {
    // The server is usually on this machine, so it is there even when the browser says "offline".
    queries: { networkMode: "always", retry: (_, error) => !(error instanceof Refusal), retryDelay: BUSY },
    mutations: { networkMode: "always" },
  },
});

/** Null until the browser is signed in. Also the heartbeat: it fails at once, so that a lost connection can be shown. */
export const useServer = () =>
  useQuery({
    queryKey: ["server"],
    queryFn: () =>
      answer(api.GET("/api/server")).catch((error) =>
        refusedAs(error, "unauthorized") ? null : Promise.reject(error),
      ),
    refetchInterval: ({ state }) => (state.error instanceof TypeError ? BUSY : IDLE),
    retry: false,
    staleTime: IDLE,
  });

export const libraryPage = (q: string, offset: number) =>
  queryOptions({
    queryKey: ["library", q, offset],
    queryFn: () => answer(api.GET("/api/jobs", { params: { query: { q, offset, limit: PAGE } } })),
    refetchInterval: ({ state }) => (state.data?.jobs.some((job) => job.status === "running") ? BUSY : IDLE),
    gcTime: Infinity, // However long the reader was away, Back finds the whole shelf and their place on it.
  });

export const useLibrary = (q: string, offset: number) =>
  useQuery({ ...libraryPage(q, offset), placeholderData: keepPreviousData });

export const useInbox = () =>
  useQuery({
    queryKey: ["inbox"],
    queryFn: () => answer(api.GET("/api/reviews")),
    refetchInterval: 6 * IDLE,
  });

/** Polls the job. Whenever a run ends, what runs make is fetched again. */
export function useJob(id: string) {
  const query = useQuery({
    queryKey: ["job", id],
    queryFn: () => answer(api.GET("/api/jobs/{job}", onJob(id))),
    refetchInterval: ({ state }) => (state.data?.status === "running" ? BUSY : IDLE),
  });
  const job = query.data;
  const outcome = job && job.status !== "running" && JSON.stringify([job.revision, job.events.at(-1)]);
  useEffect(() => {
    // What was asked for during a run may be answered with the state before its end.
    if (outcome === false) return () => void queries.cancelQueries({ queryKey: ["made", id] });
    if (!outcome) return;
    queries.invalidateQueries({ queryKey: ["made", id] });
    queries.invalidateQueries({ queryKey: ["inbox"] });
  }, [id, outcome]);
  return query;
}

const editOutline = (job: string, body: Draft) =>
  answer(api.POST("/api/jobs/{job}/outline", { ...onJob(job), body }));

/** The job's saved outline, or a draft's. */
export const useOutline = (job: string, draft?: Draft) =>
  useQuery({
    queryKey: ["book", job, "outline", draft ?? null],
    queryFn: () => (draft ? editOutline(job, draft) : answer(api.GET("/api/jobs/{job}/outline", onJob(job)))),
    placeholderData: keepPreviousData,
    // It says which chapters the job reads, so each visit to the form starts from a new copy.
    staleTime: Infinity,
    gcTime: 0,
  });

/** Makes a draft's changes, and gives the draft that holds the result. */
export const useEditOutline = (job: string) =>
  useMutation({
    mutationFn: async (body: Draft): Promise<Draft> => {
      const outline = await editOutline(job, body);
      const draft = { edits: outline.edits, chapters: outline.choice };
      queries.setQueryData(["book", job, "outline", draft], outline);
      return draft;
    },
  });

/** Whose chapters are meant: a report's, or those of unsaved edits. With neither, the job's as they are now. */
export type Edition = { revision?: string; edits?: Edits };

export const useSource = (job: string, chapter: number, { revision, edits }: Edition) =>
  useQuery({
    queryKey: ["made", job, "source", chapter, revision, edits],
    queryFn: () => {
      const path = { job, chapter };
      return answer(
        edits
          ? api.POST("/api/jobs/{job}/outline/{chapter}", {
              params: { path },
              body: { edits, chapters: null },
            })
          : api.GET("/api/jobs/{job}/source/{chapter}", { params: { path, query: { revision } } }),
      );
    },
    staleTime: Infinity,
  });

export const useRevisions = (job: string) =>
  useQuery({
    queryKey: ["made", job, "revisions"],
    queryFn: () => answer(api.GET("/api/jobs/{job}/revisions", onJob(job))),
  });

/** With `upTo`, the report as far as that chapter. It waits while `upTo` is not known. */
export const useReport = (job: string, revision: string | undefined, upTo: number | null | undefined) =>
  useQuery({
    queryKey: ["made", job, "report", revision, upTo],
    queryFn: () =>
      answer(
        api.GET("/api/jobs/{job}/report", { params: { path: { job }, query: { revision, up_to: upTo } } }),
      ),
    enabled: revision !== undefined && upTo !== undefined,
    staleTime: Infinity,
    // The report on show stays until the next has come, unless it tells more than the reader has read.
    placeholderData: (shown, query) =>
      Number(query?.queryKey.at(-1) ?? Infinity) <= (upTo ?? Infinity) ? shown : undefined,
  });

export const useReadingMinutes = (job: string, revision: string) =>
  useQuery({
    queryKey: ["made", job, "minutes", revision],
    queryFn: () =>
      answer(api.GET("/api/jobs/{job}/reading-minutes", { params: { path: { job }, query: { revision } } })),
    staleTime: Infinity,
  });

export const useChaptersSoFar = ({ job, revision, status }: Job) =>
  useQuery({
    queryKey: ["made", job, "chapters", revision],
    queryFn: () => answer(api.GET("/api/jobs/{job}/chapters", onJob(job))),
    refetchInterval: ({ state }) => status === "running" && !state.data?.final && 3 * BUSY,
  });

/** The newest text of the version that `revision` belongs to. */
export const useEditableText = (job: string, part: string, revision: string) =>
  useQuery({
    queryKey: ["text", job, part, revision],
    queryFn: () =>
      answer(
        api.GET("/api/jobs/{job}/text/{part}", { params: { path: { job, part }, query: { revision } } }),
      ),
    // An edit is checked against the revision that it began from.
    staleTime: Infinity,
    gcTime: 0,
  });

/** `current` is false while the figures are those of an earlier proposal. */
export function useForecast(job: string, proposal: StartRequest, enabled = true) {
  const wanted = JSON.stringify(proposal);
  const asked = useSettled(wanted);
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ["made", job, "estimate", asked],
    queryFn: () => answer(api.POST("/api/jobs/{job}/estimate", { ...onJob(job), body: JSON.parse(asked) })),
    enabled: enabled && asked === wanted,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return { data, error, current: !!data && !error && !isPlaceholderData && asked === wanted };
}

/** A request that changes a job and answers with its new state. */
export const useChange = <Input = void>(
  call: (input: Input) => Promise<Job>,
  then?: () => void,
  retryOn?: (error: Error) => boolean,
) =>
  useMutation({
    mutationFn: call,
    retry: (_, error) => !!retryOn?.(error),
    retryDelay: BUSY,
    onSuccess: async (job) => {
      await queries.cancelQueries({ queryKey: ["job", job.job] }); // an older poll must not land after this
      then?.();
      queries.setQueryData(["job", job.job], job);
      queries.invalidateQueries({ queryKey: ["inbox"] });
    },
  });

/** Saves a correction. If the job is running, as after another reviewer's, it waits for that run to end. */
export function useCorrect(job: string, part: string, then: () => void) {
  const editing = useRef(true);
  useEffect(() => {
    editing.current = true;
    return () => {
      editing.current = false;
    };
  }, []);
  return useChange(
    (body: CorrectedText) =>
      editing.current
        ? answer(api.PUT("/api/jobs/{job}/text/{part}", { params: { path: { job, part } }, body }))
        : Promise.reject(new Error("The editor was closed.")),
    then,
    (error) => refusedAs(error, "busy"),
  );
}

/** With the estimate that is `shown`, a start is refused if another model has been connected since. */
export const useStart = (job: string, then?: () => void, shown?: Forecast) =>
  useChange(async (proposal: StartRequest) => {
    const body = { ...proposal, priced: shown && { endpoint: shown.endpoint, model: shown.model } };
    try {
      return await answer(api.POST("/api/jobs/{job}/start", { ...onJob(job), body }));
    } catch (error) {
      if (error instanceof Error && refusedAs(error, "endpoint")) await refreshModel();
      throw error;
    }
  }, then);

/** Asks again which model is connected. Every estimate depends on that too. */
export async function refreshModel() {
  await Promise.all(["server", "connection"].map((name) => queries.invalidateQueries({ queryKey: [name] })));
  queries.invalidateQueries({ predicate: ({ queryKey }) => queryKey[2] === "estimate" });
}

export function forget(job: string) {
  queries.removeQueries({ predicate: ({ queryKey: [kind, id] }) => kind !== "library" && id === job });
  queries.invalidateQueries({ queryKey: ["inbox"] });
  return queries.invalidateQueries({ queryKey: ["library"] });
}
