import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { answer, api } from "../api/client";
import { useLibrary } from "../api/queries";
import type { components } from "../api/schema";
import { useWords } from "../i18n";
import { Rich } from "../text/Rich";
import { usePageState, useSettled, useTitle } from "../ui/hooks";
import { Failure, Notice, Spinner } from "../ui/Notice";
import { Search } from "../ui/Search";
import { NotSearched, passageKey, Quoted } from "./Passages";

type Reply = components["schemas"]["LibraryReply"];
type Question = components["schemas"]["LibraryQuestion"];
type Chosen = Record<string, string>; // titles by job

export function AskLibrary() {
  const t = useWords();
  const [question, setQuestion] = useState("");
  const [chosen, setChosen] = useState<Chosen>({});
  const [reply, setReply] = usePageState<Reply | null>("reply", null);
  const asking = useMutation({
    mutationFn: (body: Question) => answer(api.POST("/api/ask", { body: { ...body, up_to_place: true } })),
  });
  const ask = (body: Question) => asking.mutate(body, { onSuccess: setReply });
  const books = Object.keys(chosen);
  useTitle(t.across.title);
  return (
    <main className="page across" tabIndex={-1}>
      <header className="view-head">
        <h1>{t.across.title}</h1>
      </header>
      <form action={() => ask({ question, books: books.length ? books : null })}>
        <input
          aria-label={t.across.question}
          placeholder={t.across.question}
          maxLength={500}
          value={question}
          onChange={(event) => setQuestion(event.target.value)}
        />
        <button type="submit" className="primary" disabled={asking.isPending || !question.trim()}>
          {t.across.send}
        </button>
      </form>
      <p className="faint">{t.across.help}</p>
      <BookPicker chosen={chosen} onChange={setChosen} />
      <Failure error={asking.error} />
      <div aria-live="polite">
        {asking.isPending ? (
          <p className="loading">
            <Spinner /> {t.across.thinking}
          </p>
        ) : (
          reply && <Answer reply={reply} onAsk={ask} />
        )}
      </div>
    </main>
  );
}

function BookPicker({ chosen, onChange }: { chosen: Chosen; onChange: (chosen: Chosen) => void }) {
  const t = useWords();
  const [typed, setTyped] = useState("");
  const found = useLibrary(useSettled(typed.trim().slice(0, 200)), 0).data?.jobs ?? [];
  const shown = { ...Object.fromEntries(found.map(({ job, title }) => [job, title])), ...chosen };
  const toggle = (job: string, title: string) => {
    const { [job]: had, ...others } = chosen;
    onChange(had === undefined ? { ...chosen, [job]: title } : others);
  };
  return (
    <details>
      <summary>{t.across.books(Object.keys(chosen).length)}</summary>
      <Search label={t.library.search} value={typed} onChange={setTyped} />
      {Object.entries(shown).map(([job, title]) => (
        <label key={job}>
          <input type="checkbox" checked={job in chosen} onChange={() => toggle(job, title)} /> {title}
        </label>
      ))}
    </details>
  );
}

function Answer({ reply, onAsk }: { reply: Reply; onAsk: (question: Question) => void }) {
  const t = useWords();
  const keys = reply.evidence.map(passageKey);
  const withheld = reply.left_out.filter(({ reason }) => reason === "endpoint");
  const again = { question: reply.question, books: [...reply.searched, ...withheld].map(({ job }) => job) };
  return (
    <section>
      <h2 dir="auto">{reply.question}</h2>
      {reply.answer ? (
        <p className="prose" dir="auto">
          {reply.sentences.map(({ text, evidence }, index) => (
            <span key={index}>
              <Rich text={text} />
              {evidence.map(passageKey).map((key) => (
                <sup key={key}>
                  <a href={`#/books/${key}`}>[{keys.indexOf(key) + 1}]</a>
                </sup>
              ))}{" "}
            </span>
          ))}
        </p>
      ) : (
        <p>{reply.evidence.length ? t.across.offline : t.across.notFound}</p>
      )}
      {reply.evidence.map((passage, index) => (
        <Quoted key={keys[index]} passage={passage} number={reply.answer ? index + 1 : undefined} />
      ))}
      {reply.searched.length > 0 && (
        <details>
          <summary>{t.across.searched(reply.searched.length)}</summary>
          <p>{reply.searched.map(({ book }) => book).join(" · ")}</p>
        </details>
      )}
      <NotSearched {...reply} />
      {reply.endpoint && withheld.length > 0 && (
        <Notice tone="warn" title={t.across.withheld(reply.endpoint)}>
          <p>{withheld.map(({ book }) => book).join(" · ")}</p>
          <div className="row">
            <button type="button" onClick={() => onAsk({ ...again, send_to: reply.endpoint })}>
              {t.across.sendAnyway(reply.endpoint)}
            </button>
            <button type="button" onClick={() => onAsk({ ...again, offline: true })}>
              {t.across.onlyPassages}
            </button>
          </div>
        </Notice>
      )}
    </section>
  );
}
