import type { StudyNote } from "../api/types";
import { useWords } from "../i18n";
import { Rich } from "../text/Rich";
import { Citation } from "./Evidence";

export function Answer({ note }: { note: StudyNote }) {
  return (
    <>
      <p className="answer">
        <Rich text={note.answer} />
      </p>
      <Lesson note={note} />
    </>
  );
}

/** What the card teaches, and where the book says it. */
export function Lesson({ note: { idea, answer, evidence } }: { note: StudyNote }) {
  const t = useWords();
  return (
    <>
      {!answer.toLowerCase().includes(idea.toLowerCase()) && (
        <p className="idea">
          <span className="kicker">{t.study.lesson}</span> <Rich text={idea} />
        </p>
      )}
      <Citation evidence={evidence} />
    </>
  );
}

export function shuffled<Item>(items: Item[]): Item[] {
  const drawn = items.map((item) => ({ item, lot: Math.random() }));
  return drawn.sort((a, b) => a.lot - b.lot).map(({ item }) => item);
}
