import { useMutation, useQuery } from "@tanstack/react-query";
import { answer, api } from "../api/client";
import { queries } from "../api/queries";
import type { components } from "../api/schema";
import { useReading } from "../reading/reading";

type Schemas = components["schemas"];
export type Flashcard = Schemas["Flashcard"];
export type StudyCard = Schemas["StudyCard"];
export type StudyProgress = Schemas["StudyProgress"];
export type QuizQuestion = Schemas["QuizQuestion"];
export type Rating = Schemas["CardRating"]["rating"];
export type Filter = { chapter?: number; kind?: Flashcard["kind"] };

/** The parameters of a request about these cards of the open version, as far as the reader has read. */
export function useParams(filter: Filter = {}) {
  const { job, revision, upTo } = useReading();
  return { path: { job }, query: { revision, up_to: upTo, ...filter } };
}

type Params = ReturnType<typeof useParams>;

const NAMES = ["progress", "cards", "weakest", "quiz"] as const;

/** Nothing is kept between visits, since a card may have been studied elsewhere, or have fallen due. */
const about = (name: (typeof NAMES)[number], { path, query }: Params) => ({
  queryKey: ["made", path.job, "study", name, query],
  gcTime: 0,
});

export function useProgress(filter: Filter) {
  const params = useParams(filter);
  return useQuery({
    ...about("progress", params),
    queryFn: () => answer(api.GET("/api/jobs/{job}/study", { params })),
    // The filters stay in place while another selection loads.
    placeholderData: (earlier) => earlier,
  });
}

export function useCards(filter: Filter) {
  const params = useParams(filter);
  return useQuery({
    ...about("cards", params),
    queryFn: () => answer(api.GET("/api/jobs/{job}/study/cards", { params })),
  });
}

export function useWeakest(filter: Filter) {
  const params = useParams(filter);
  return useQuery({
    ...about("weakest", params),
    queryFn: () => answer(api.GET("/api/jobs/{job}/study/weakest", { params })),
  });
}

export function useQuiz() {
  const params = useParams();
  return useQuery({
    ...about("quiz", params),
    queryFn: () => answer(api.GET("/api/jobs/{job}/study/quiz", { params })),
  });
}

/** A request that changes the study. It is pending until the screen has the result. */
export function useStudyChange<Input = void>(call: (input: Input) => Promise<unknown>, then?: () => void) {
  const { job } = useReading();
  return useMutation({
    mutationFn: call,
    onSuccess: async () => {
      // The counts load first, so that a view takes clicks again as soon as it shows the result.
      for (const name of NAMES) await queries.invalidateQueries({ queryKey: ["made", job, "study", name] });
      then?.();
    },
  });
}

export function useCardParams(card: string) {
  const { path, query } = useParams();
  return { path: { ...path, card }, query };
}
