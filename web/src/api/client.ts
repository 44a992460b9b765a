import createClient from "openapi-fetch";
import type { paths } from "./schema";
import type { Problem } from "./types";

export const api = createClient<paths>();

export class Refusal extends Error {
  readonly code: Problem["code"];

  constructor({ code, message }: Problem) {
    super(message);
    this.code = code;
  }
}

export const refusedAs = (error: unknown, ...codes: Problem["code"][]) =>
  error instanceof Refusal && codes.includes(error.code);

/** A call's data. A refusal is thrown. */
export async function answer<Data>(
  call: Promise<{ data?: Data; error?: Problem; response: Response }>,
): Promise<Data> {
  const { data, error, response } = await call;
  if (response.ok) return data as Data;
  // A proxy in between answers in its own way.
  throw new Refusal(error?.code ? error : { code: "internal", message: `HTTP ${response.status}` });
}

export const onJob = (job: string) => ({ params: { path: { job } } });

export const coverAddress = (job: string) => `/api/jobs/${job}/cover`;

export const peopleMapAddress = (job: string, revision: string) =>
  `/api/jobs/${job}/people-map?revision=${revision}`;

export const downloadAddress = (job: string, format: string, revision: string) =>
  `/api/jobs/${job}/downloads/${format}?revision=${revision}`;
