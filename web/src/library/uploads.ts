import { useMutation } from "@tanstack/react-query";
import { useSyncExternalStore } from "react";
import { answer, api, Refusal } from "../api/client";
import { queries } from "../api/queries";
import type { Job } from "../api/types";
import { useServerInfo } from "../app/server";
import { useWords } from "../i18n";

/** What a refused file may need before it can be read. */
export type Extra = { password?: string; encoding?: string };

/** A file that is on its way, was refused with an `error`, or is a copy of a `known` book. */
export type Upload = { id: number; file: File; encoding?: string; error?: Error; known?: Job };

export const isOnItsWay = ({ error, known }: Upload) => !error && !known;

// The list outlives the library's page, so that a notice stays until the reader closes it.
let uploads: Upload[] = [];
let count = 0;
const listeners = new Set<() => void>();

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function setUploads(next: Upload[]) {
  uploads = next;
  for (const listener of listeners) listener();
}

export const dismiss = (...files: File[]) => setUploads(uploads.filter(({ file }) => !files.includes(file)));

const settle = (file: File, outcome: Partial<Upload>) =>
  setUploads(uploads.map((each) => (each.file === file ? { ...each, ...outcome } : each)));

/** A book that is added alone is opened. One that is tried again is opened only if no other notice is left. */
export function useUploads() {
  const t = useWords();
  const { upload_bytes } = useServerInfo();

  async function sendOne(file: File, extra: Extra, alone: boolean): Promise<string | undefined> {
    try {
      // The server would cut the upload off, which a browser reports as a network fault.
      if (file.size > upload_bytes) {
        const message = t.library.tooLarge(`${Math.round(upload_bytes / 2 ** 20)} MB`);
        throw new Refusal({ code: "too_large", message });
      }
      const form = new FormData();
      for (const [name, value] of Object.entries({ file, ...extra })) form.set(name, value);
      const call = api.POST("/api/jobs", { body: { file: "" }, bodySerializer: () => form });
      const job = await answer(call);
      const isNew = (await call).response.status === 201;
      await queries.invalidateQueries({ queryKey: ["library"] });
      if (isNew || alone) dismiss(file);
      else settle(file, { known: job });
      return job.job;
    } catch (error) {
      settle(file, { error: error as Error });
    }
  }

  const sending = useMutation({
    mutationFn: async ({ files, extra, alone }: { files: File[]; extra: Extra; alone: boolean }) => {
      const jobs = [];
      for (const file of files) jobs.push(await sendOne(file, extra, alone));
      return jobs;
    },
  });

  function add(files: File[], extra: Extra = {}) {
    const others = uploads.filter(({ file }) => !files.includes(file));
    const isRetry = others.length < uploads.length;
    const alone = files.length === 1 && (isRetry ? !others.length : !others.some(isOnItsWay));
    setUploads([...files.map((file) => ({ id: count++, file, encoding: extra.encoding })), ...others]);
    // This callback is dropped if the reader has gone elsewhere in the meantime.
    sending.mutate(
      { files, extra, alone },
      { onSuccess: ([job]) => alone && job && location.assign(`#/books/${job}`) },
    );
  }

  return { uploads: useSyncExternalStore(subscribe, () => uploads), add };
}
