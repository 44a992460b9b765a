import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { answer, api, onJob } from "./client";
import { queries } from "./queries";
import type { Conversation, Question } from "./types";

const ASKING = 700; // milliseconds between polls

const inRevision = (job: string, revision?: string) => ({ params: { path: { job }, query: { revision } } });
const onConversation = (job: string, conversation: string) => ({ params: { path: { job, conversation } } });

/** The index of the last chapter read, in that revision's chapters, or null if the reader has set no place. */
export const usePlace = (job: string, revision?: string) =>
  useQuery({
    queryKey: ["place", job, revision],
    queryFn: async () => (await answer(api.GET("/api/jobs/{job}/place", inRevision(job, revision)))).chapter,
    placeholderData: keepPreviousData,
    gcTime: 0, // An old copy could show what a newer place hides.
  });

export const useSetPlace = (job: string, revision?: string) =>
  useMutation({
    mutationFn: (chapter: number | null) =>
      answer(api.PUT("/api/jobs/{job}/place", { ...inRevision(job, revision), body: { chapter } })),
    onSuccess: () => queries.invalidateQueries({ queryKey: ["place", job] }),
  });

/** The chapters that a place can be set at. */
export const useContents = (job: string, revision: string | undefined, enabled: boolean) =>
  useQuery({
    queryKey: ["made", job, "contents", revision],
    queryFn: () => answer(api.GET("/api/jobs/{job}/outline", inRevision(job, revision))),
    enabled,
    staleTime: Infinity,
  });

export const isAsking = ({ turns }: Conversation) => turns.some(({ state }) => state === "asking");

/** Polls for as long as a question waits for its answer. */
export const useConversations = (job: string) =>
  useQuery({
    queryKey: ["conversations", job],
    queryFn: () => answer(api.GET("/api/jobs/{job}/conversations", onJob(job))),
    refetchInterval: ({ state }) => !!state.data?.some(isAsking) && ASKING,
  });

/** A request that changes a job's conversations. `then` runs once the list shows the change. */
export const useTalk = <Input, Output>(
  job: string,
  call: (input: Input) => Promise<Output>,
  then?: (output: Output, input: Input) => void,
) => {
  const { mutate, ...state } = useMutation({
    mutationFn: call,
    onSettled: () => queries.invalidateQueries({ queryKey: ["conversations", job] }),
  });
  return { ...state, mutate: (input: Input) => mutate(input, { onSuccess: then }) };
};

/** Starts a conversation unless one is given. It returns before the answer comes. */
export const ask = (job: string, revision: string, conversation: string | undefined, body: Question) =>
  answer(
    conversation
      ? api.POST("/api/jobs/{job}/conversations/{conversation}", {
          params: { path: { job, conversation }, query: { revision } },
          body,
        })
      : api.POST("/api/jobs/{job}/conversations", { ...inRevision(job, revision), body }),
  );

/** Drops the questions that have no answer. */
export const cancelQuestion = (job: string, id: string) =>
  answer(api.POST("/api/jobs/{job}/conversations/{conversation}/cancel", onConversation(job, id)));

export const deleteConversation = (job: string, id: string) =>
  answer(api.DELETE("/api/jobs/{job}/conversations/{conversation}", onConversation(job, id)));
