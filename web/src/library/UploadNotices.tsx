import { useEffect, useRef } from "react";
import { Refusal, refusedAs } from "../api/client";
import { useWords } from "../i18n";
import { Message, Notice, Spinner } from "../ui/Notice";
import { dismiss, type Extra, isOnItsWay, type Upload } from "./uploads";

type Retry = (files: File[], extra: Extra) => void;

/** What became of the files that did not simply join the shelf. */
export function UploadNotices({ uploads, onRetry }: { uploads: Upload[]; onRetry: Retry }) {
  const t = useWords();
  const [next, ...queued] = uploads.filter(isOnItsWay);
  const settled = uploads.filter((upload) => !isOnItsWay(upload));
  const copies = uploads.filter(({ known }) => known);
  const close = (some: Upload[]) => () => dismiss(...some.map(({ file }) => file));
  const list = useRef<HTMLDivElement>(null);
  const newest = Math.max(...uploads.map(({ id }) => id));
  useEffect(() => {
    if (newest >= 0) list.current?.scrollTo(0, 0); // The latest files come first.
  }, [newest]);
  if (!uploads.length) return null;
  return (
    <div className="uploads" ref={list}>
      {next && (
        <div className="notice tone-busy" role="status">
          <Spinner /> {t.library.opening(next.file.name, queued.length)}
        </div>
      )}
      {uploads.map(
        ({ id, error, ...upload }) =>
          error && <Refused key={id} {...upload} error={error} onRetry={onRetry} />,
      )}
      {copies.length > 0 && (
        <Notice tone="busy">
          {copies.map(({ id, file, known }) => (
            <p key={id}>
              {t.library.known(file.name, known?.file_name ?? "")}{" "}
              <a href={`#/books/${known?.job}`}>{known?.title}</a>
            </p>
          ))}
          <div className="row">
            <button type="button" onClick={close(copies)}>
              {t.close}
            </button>
          </div>
        </Notice>
      )}
      {settled.length - copies.length > 2 && (
        <button type="button" onClick={close(settled)}>
          {t.library.closeAll}
        </button>
      )}
    </div>
  );
}

function Refused({ file, error, encoding, onRetry }: Omit<Upload, "id"> & { error: Error; onRetry: Retry }) {
  const t = useWords();
  const locked = refusedAs(error, "password_needed", "password_wrong");
  // Whatever is wrong after an encoding was named, another encoding may mend it.
  const needed = locked ? "password" : (encoding || refusedAs(error, "encoding_needed")) && "encoding";
  const hopeless = !needed && refusedAs(error, "invalid", "too_large");
  return (
    <Notice tone="bad" title={t.library.refused(file.name)}>
      <p>{error instanceof Refusal ? <Message text={error.message} /> : t.library.cutOff}</p>
      <form
        className="row inline-form"
        action={(form) => onRetry([file], needed ? { [needed]: form.get(needed) } : {})}
      >
        {needed && (
          <label className="field">
            {t.library[needed]}
            <input
              name={needed}
              type={locked ? "password" : "text"}
              defaultValue={locked ? "" : encoding}
              autoComplete="off"
              required
            />
          </label>
        )}
        {!hopeless && (
          <button type="submit" className="primary">
            {needed ? t.library.open : t.retry}
          </button>
        )}
        <button type="button" onClick={() => dismiss(file)}>
          {t.close}
        </button>
      </form>
    </Notice>
  );
}
