import { useWords } from "../i18n";
import { moment } from "../i18n/format";
import { useReading } from "../reading/reading";
import { Rich } from "../text/Rich";
import { usePageState } from "../ui/hooks";
import { Pending } from "../ui/Notice";
import { Answer, CardActions, Misses } from "./Card";
import { Quiz } from "./Quiz";
import { type Filter, useCards, useProgress, useWeakest } from "./queries";
import { Session } from "./Session";

const MODES = ["cards", "quiz", "weakest", "list"] as const;
const KINDS = ["question", "term"] as const;

export function StudyNotes() {
  const t = useWords();
  const { names, upTo } = useReading();
  const [mode, setMode] = usePageState<(typeof MODES)[number]>("studyMode", "cards");
  const [chosen, setFilter] = usePageState<Filter>("studyFilter", {});
  const filter = (chosen.chapter ?? 0) > (upTo ?? Infinity) ? { kind: chosen.kind } : chosen;
  const { data: progress, error, isPlaceholderData } = useProgress(filter);

  function content() {
    if (mode === "weakest") return <Weakest filter={filter} />;
    if (mode === "list") return <List filter={filter} />;
    if (!progress || isPlaceholderData) return <Pending error={error} />;
    if (mode === "quiz") return <Quiz filter={filter} canStart={progress.quiz_cards > 0} />;
    if (!progress.card && !progress.learned) return <p className="empty">{t.reading.none}</p>;
    return <Session progress={progress} />;
  }

  return (
    <article>
      <header className="view-head">
        <h1>{t.views.study_notes}</h1>
        <div className="row">
          <select
            aria-label={t.views.chapters}
            value={filter.chapter ?? ""}
            onChange={({ target: { value } }) =>
              setFilter({ ...filter, chapter: value ? +value : undefined })
            }
          >
            <option value="">{upTo === null ? t.study.wholeBook : t.study.soFar}</option>
            {progress?.chapters.map((each) => (
              <option key={each} value={each}>
                {names.of(each)}
              </option>
            ))}
          </select>
          <select
            aria-label={t.study.kind}
            value={filter.kind ?? ""}
            onChange={({ target }) => setFilter({ ...filter, kind: KINDS.find((k) => k === target.value) })}
          >
            <option value="">{t.study.kinds.all}</option>
            {KINDS.map((each) => (
              <option key={each} value={each}>
                {t.study.kinds[each]}
              </option>
            ))}
          </select>
          <div className="segments">
            {MODES.map((each) => (
              <button key={each} type="button" aria-pressed={mode === each} onClick={() => setMode(each)}>
                {t.study[each]}
              </button>
            ))}
          </div>
        </div>
      </header>
      {content()}
    </article>
  );
}

function Weakest({ filter }: { filter: Filter }) {
  const t = useWords();
  const { names } = useReading();
  const { data: chapters, error } = useWeakest(filter);
  if (!chapters) return <Pending error={error} />;
  if (!chapters.length) return <p className="empty">{t.study.noMisses}</p>;
  return chapters.map(({ chapter, misses, attempts, cards }) => (
    <section key={chapter} className="card weak-chapter">
      <h2>{names.of(chapter)}</h2>
      <p className="faint">{t.study.missed(misses, attempts)}</p>
      <Misses cards={cards} />
    </section>
  ));
}

function List({ filter }: { filter: Filter }) {
  const t = useWords();
  const { report } = useReading();
  const { data: cards, error } = useCards(filter);
  if (!cards) return <Pending error={error} />;
  if (!cards.length) return <p className="empty">{t.reading.none}</p>;
  return (
    <ol className="notes">
      {cards.map((card) => (
        <li key={card.id} className={card.dropped ? "dropped" : undefined}>
          <div className="prose" lang={report.language} dir="auto">
            <strong>
              <Rich text={card.front} />
            </strong>
            {!card.dropped && <Answer card={card} />}
          </div>
          <p className="faint">
            {card.dropped ? t.study.dropped : card.due ? t.study.due(moment(t, card.due)) : t.study.new}
            {card.edited && ` · ${t.study.edited}`}
          </p>
          <CardActions card={card} />
        </li>
      ))}
    </ol>
  );
}
