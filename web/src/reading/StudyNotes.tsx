import { Check, Eye, RotateCcw, Shuffle } from "lucide-react";
import { useState } from "react";
import type { StudyNote } from "../api/types";
import { useWords } from "../i18n";
import { Rich } from "../text/Rich";
import { Answer, shuffled } from "./cards";
import { Quiz } from "./Quiz";
import { useReading } from "./reading";

type Mode = "cards" | "quiz" | "list";

const hasChoices = (note: StudyNote) => note.wrong_answers.length > 0;

export function StudyNotes() {
  const t = useWords();
  const { report, names } = useReading();
  const [mode, setMode] = useState<Mode>("cards");
  const [chapter, setChapter] = useState("");
  const chapters = [...new Set(report.study_notes.map((note) => note.chapter))];
  const notes = report.study_notes.filter(
    (note) => (!chapter || `${note.chapter}` === chapter) && (mode !== "quiz" || hasChoices(note)),
  );
  const modes: Mode[] = report.study_notes.some(hasChoices) ? ["cards", "quiz", "list"] : ["cards", "list"];
  return (
    <article>
      <header className="view-head">
        <h1>{t.views.study_notes}</h1>
        <div className="row">
          <select aria-label={t.views.chapters} value={chapter} onChange={(e) => setChapter(e.target.value)}>
            <option value="">{t.study.wholeBook}</option>
            {chapters.map((each) => (
              <option key={each} value={each}>
                {names.of(each)}
              </option>
            ))}
          </select>
          <div className="segments">
            {modes.map((each) => (
              <button key={each} type="button" aria-pressed={mode === each} onClick={() => setMode(each)}>
                {t.study[each]}
              </button>
            ))}
          </div>
        </div>
      </header>
      {!notes.length && <p className="empty">{t.reading.none}</p>}
      {notes.length > 0 && mode === "cards" && <Deck key={chapter} notes={notes} />}
      {notes.length > 0 && mode === "quiz" && <Quiz key={chapter} notes={notes} />}
      {mode === "list" && (
        <ol className="prose notes" lang={report.language}>
          {notes.map((note, index) => (
            <li key={index} dir="auto">
              <strong>
                <Rich text={note.question} />
              </strong>
              <Answer note={note} />
            </li>
          ))}
        </ol>
      )}
    </article>
  );
}

/** A card that the reader did not know goes to the back, until none is left. */
function Deck({ notes }: { notes: StudyNote[] }) {
  const t = useWords();
  const { report, names } = useReading();
  const [left, setLeft] = useState(notes);
  const [turned, setTurned] = useState(false);
  const [card, ...rest] = left;
  const deal = (cards: StudyNote[]) => {
    setLeft(cards);
    setTurned(false);
  };
  // One button shows, accepts and starts over, so that the space bar alone goes through the deck.
  const main = !card
    ? { icon: <RotateCcw />, label: t.study.restart, act: () => deal(notes) }
    : turned
      ? { icon: <Check />, label: t.study.knew, act: () => deal(rest) }
      : { icon: <Eye />, label: t.study.show, act: () => setTurned(true) };
  return (
    <div className="deck">
      <div className="flash-card" aria-live="polite">
        {card ? (
          <>
            <p className="faint">{names.of(card.chapter)}</p>
            <div className="prose" lang={report.language} dir="auto">
              <h2>
                <Rich text={card.question} />
              </h2>
              {turned && <Answer note={card} />}
            </div>
          </>
        ) : (
          <h2 className="prose">{t.study.finished}</h2>
        )}
      </div>
      <div className="row">
        <button type="button" disabled={!card} onClick={() => card && deal([...rest, card])}>
          <RotateCcw /> {t.study.later}
        </button>
        <button type="button" className="primary" onClick={main.act}>
          {main.icon} {main.label}
        </button>
        <button type="button" disabled={!rest.length} onClick={() => deal(shuffled(left))}>
          <Shuffle /> {t.study.shuffle}
        </button>
      </div>
      <label className="faint">
        <progress value={notes.length - left.length} max={notes.length} />
        {t.study.known(notes.length - left.length, notes.length)}
      </label>
    </div>
  );
}
