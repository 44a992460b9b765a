import { ArchiveRestore, ArchiveX, BookOpen, Pencil } from "lucide-react";
import { use, useState } from "react";
import { answer, api } from "../api/client";
import { OpenSource } from "../book/SourcePanel";
import { useWords } from "../i18n";
import { Citation } from "../reading/Evidence";
import { useReading } from "../reading/reading";
import { Rich } from "../text/Rich";
import { Dialog } from "../ui/Dialog";
import { Failure } from "../ui/Notice";
import { type Flashcard, type StudyCard, useCardParams, useStudyChange } from "./queries";

export function Answer({ card }: { card: Flashcard }) {
  return (
    <>
      <p className="answer">
        <Rich text={card.back} />
      </p>
      <Lesson card={card} />
    </>
  );
}

/** What the card teaches, and where the book says it. */
export function Lesson({ card: { idea, back, evidence } }: { card: Flashcard }) {
  const t = useWords();
  return (
    <>
      {!back.toLowerCase().includes(idea.toLowerCase()) && (
        <p className="idea">
          <span className="kicker">{t.study.lesson}</span> <Rich text={idea} />
        </p>
      )}
      <Citation evidence={evidence} />
    </>
  );
}

/** Cards that were missed, each with the way to its passage, or else to its chapter. */
export function Misses({ cards }: { cards: Flashcard[] }) {
  const t = useWords();
  const { report, names } = useReading();
  const open = use(OpenSource);
  return (
    <ul className="misses plain">
      {cards.map(({ id, front, back, evidence, chapter }) => (
        <li key={id}>
          <div className="prose" lang={report.language} dir="auto">
            <strong>
              <Rich text={front} />
            </strong>
            <p className="answer">
              <Rich text={back} />
            </p>
          </div>
          {chapter !== null && (
            <button
              type="button"
              className="link"
              onClick={() => open(evidence.length ? { passages: evidence } : { chapter })}
            >
              <BookOpen /> {t.study.reread(names.of(evidence[0]?.chapter ?? chapter))}
            </button>
          )}
        </li>
      ))}
    </ul>
  );
}

export function CardActions({ card, onDrop }: { card: StudyCard; onDrop?: () => void }) {
  const t = useWords();
  const params = useCardParams(card.id);
  const [editing, setEditing] = useState(false);
  const toggle = useStudyChange(
    () =>
      answer(api.POST(`/api/jobs/{job}/study/cards/{card}/${card.dropped ? "restore" : "drop"}`, { params })),
    onDrop,
  );
  return (
    <div className="card-actions" lang={t.locale}>
      <button type="button" className="link" onClick={() => setEditing(true)}>
        <Pencil /> {t.study.edit}
      </button>
      <button type="button" className="link" onClick={() => toggle.isPending || toggle.mutate()}>
        {card.dropped ? <ArchiveRestore /> : <ArchiveX />} {card.dropped ? t.study.restore : t.study.drop}
      </button>
      <Failure error={toggle.error} />
      {editing && <Editor card={card} onClose={() => setEditing(false)} />}
    </div>
  );
}

function Editor({ card, onClose }: { card: StudyCard; onClose: () => void }) {
  const t = useWords();
  const { report } = useReading();
  const params = useCardParams(card.id);
  const [text, setText] = useState({ front: card.front, back: card.back });
  const sides = ["front", "back"] as const;
  // A side that stays the report's is not sent, so that it follows the report and the reading place.
  const changed = sides.filter((side) => text[side].trim() !== card[side]);
  const own = Object.fromEntries((card.edited ? sides : changed).map((side) => [side, text[side]]));
  const save = useStudyChange(
    (body: Partial<typeof text>) => answer(api.PUT("/api/jobs/{job}/study/cards/{card}", { params, body })),
    onClose,
  );
  return (
    <Dialog title={t.study.editing} onClose={onClose} guarded={changed.length > 0}>
      <form className="stack card-editor" action={() => save.mutate(own)}>
        {sides.map((side) => (
          <label key={side}>
            {t.study.sides[side]}
            <textarea
              required
              rows={3}
              lang={report.language}
              dir="auto"
              value={text[side]}
              onChange={(event) => setText({ ...text, [side]: event.target.value })}
            />
          </label>
        ))}
        <Failure error={save.error} />
        <div className="actions">
          {card.edited && (
            <button type="button" disabled={save.isPending} onClick={() => save.mutate({})}>
              {t.study.reset}
            </button>
          )}
          <button type="button" onClick={onClose}>
            {t.cancel}
          </button>
          <button type="submit" className="primary" disabled={!changed.length || save.isPending}>
            {t.study.save}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
