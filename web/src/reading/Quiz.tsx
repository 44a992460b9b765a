import { ArrowRight, Check, RotateCcw, X } from "lucide-react";
import { useRef, useState } from "react";
import type { StudyNote } from "../api/types";
import { useWords } from "../i18n";
import { Rich } from "../text/Rich";
import { Lesson, shuffled } from "./cards";
import { useReading } from "./reading";

/** Each card once, as a multiple-choice question, and then the score. */
export function Quiz({ notes }: { notes: StudyNote[] }) {
  const t = useWords();
  const [at, setAt] = useState(0);
  const [given, setGiven] = useState<string[]>([]);
  const card = useRef<HTMLDivElement>(null);
  const note = notes[at];
  const score = given.filter((answer, index) => answer === notes[index]?.answer).length;
  const advance = () => {
    if (!note) setGiven([]);
    setAt(note ? at + 1 : 0);
    card.current?.scrollIntoView({ block: "nearest" });
    card.current?.focus({ preventScroll: true }); // The next Tab reaches the first choice.
  };
  return (
    <div className="deck">
      <div ref={card} className="flash-card" tabIndex={-1}>
        {note ? (
          <>
            <p className="faint">{t.study.question(at + 1, notes.length)}</p>
            <Question
              key={at}
              note={note}
              given={given[at]}
              onAnswer={(answer) => setGiven([...given, answer])}
            />
          </>
        ) : (
          <h2 className="prose">{t.study.score(score, notes.length)}</h2>
        )}
      </div>
      <div className="row onward">
        <button type="button" className="primary" disabled={!!note && given.length === at} onClick={advance}>
          {note ? <ArrowRight /> : <RotateCcw />}{" "}
          {!note ? t.study.restart : at + 1 < notes.length ? t.study.next : t.study.result}
        </button>
      </div>
    </div>
  );
}

type Props = { note: StudyNote; given?: string; onAnswer: (answer: string) => void };

function Question({ note, given, onAnswer }: Props) {
  const t = useWords();
  const { report } = useReading();
  const [choices] = useState(() => shuffled([...new Set([note.answer, ...note.wrong_answers])]));
  const answered = given !== undefined;
  return (
    <div className="prose" lang={report.language} dir="auto">
      <h2>
        <Rich text={note.question} />
      </h2>
      <fieldset className="choices" aria-label={t.study.choices}>
        {choices.map((choice) => {
          const right = answered && choice === note.answer;
          const wrong = !right && choice === given;
          return (
            <button
              key={choice}
              type="button"
              className={right ? "tone-good" : wrong ? "tone-bad" : undefined}
              aria-disabled={answered}
              onClick={() => answered || onAnswer(choice)}
            >
              <span>
                <Rich text={choice} />
              </span>
              {right && <Check role="img" aria-label={t.study.rightAnswer} />}
              {wrong && <X role="img" aria-label={t.study.yourAnswer} />}
            </button>
          );
        })}
      </fieldset>
      <div aria-live="polite">
        {answered && (
          <>
            <p>
              <strong>{given === note.answer ? t.study.right : t.study.wrong}</strong>
            </p>
            <Lesson note={note} />
          </>
        )}
      </div>
    </div>
  );
}
