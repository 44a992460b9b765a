import { useEffect, useRef, useState } from "react";
import { answer, api } from "../api/client";
import { useWords } from "../i18n";
import type { Words } from "../i18n/en";
import { duration, moment } from "../i18n/format";
import { useReading } from "../reading/reading";
import { Rich } from "../text/Rich";
import { Failure } from "../ui/Notice";
import { Answer, CardActions } from "./Card";
import { type Rating, type StudyProgress, useCardParams, useStudyChange } from "./queries";

const RATINGS: Rating[] = ["again", "hard", "good", "easy"]; // the keys 1 to 4
const DAY = 86_400; // seconds

const interval = (t: Words, seconds: number) =>
  seconds < DAY
    ? duration(t, seconds)
    : Math.round(seconds / DAY).toLocaleString(t.locale, { style: "unit", unit: "day" });

/** The cards that are due, then the new ones. A card that was missed returns until it is known. */
export function Session({ progress }: { progress: StudyProgress }) {
  const t = useWords();
  const { report, names } = useReading();
  const { card, learned, due, intervals } = progress;
  const [turnedCard, turn] = useState<string>();
  const turned = !!card && turnedCard === card.id;
  const face = useRef<HTMLDivElement>(null);
  const params = useCardParams(card?.id ?? "");
  const deal = () => {
    turn(undefined);
    face.current?.focus({ preventScroll: true }); // The button that had the focus may be gone.
    face.current?.scrollIntoView({ block: "nearest" });
  };
  const rating = useStudyChange(
    (rating: Rating) =>
      answer(api.POST("/api/jobs/{job}/study/cards/{card}/ratings", { params, body: { rating } })),
    deal,
  );
  const rate = (given: Rating) => turned && !rating.isPending && rating.mutate(given);
  const advance = () => (turned ? rate("good") : rating.isPending || turn(card?.id));

  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const { key, repeat, altKey, ctrlKey, metaKey } = event;
      const within = (selector: string) => (event.target as Element).closest(selector);
      if (!card || altKey || ctrlKey || metaKey || within("input, select, textarea, dialog, .source")) return;
      const given = RATINGS[Number(key) - 1];
      // The space bar presses the button that has the focus, unless that is the one that led here.
      if (key === " " && !within("button:not([aria-pressed='true']), summary")) {
        event.preventDefault();
        if (!repeat) advance();
      } else if (given && !repeat) rate(given);
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });

  return (
    <div className="deck">
      {/* biome-ignore lint/a11y: "Show answer" and the space bar turn the card too */}
      <div
        ref={face}
        className={card && !turned ? "flash-card unturned" : "flash-card"}
        tabIndex={-1}
        aria-live="polite"
        onClick={() => turned || advance()}
      >
        {card ? (
          <>
            <p className="faint">
              {[card.kind === "term" && t.study.term, card.chapter !== null && names.of(card.chapter)]
                .filter(Boolean)
                .join(" · ")}
            </p>
            <div className="prose" lang={report.language} dir="auto">
              <h2>
                <Rich text={card.front} />
              </h2>
              {turned && <Answer card={card} />}
            </div>
          </>
        ) : (
          <>
            <h2 className="prose">{t.study.finished}</h2>
            {progress.next_due && <p className="faint">{t.study.nextDue(moment(t, progress.next_due))}</p>}
          </>
        )}
      </div>
      <Failure error={rating.error} />
      {card && (
        <div className="row onward ratings">
          {(turned ? RATINGS : (["good"] as const)).map((each) => (
            <button
              key={each}
              type="button"
              className={each === "good" ? "primary" : undefined}
              aria-keyshortcuts={turned ? `${RATINGS.indexOf(each) + 1}` : "Space"}
              onClick={() => (turned ? rate(each) : advance())}
            >
              {turned ? t.study.ratings[each] : t.study.show}{" "}
              {turned && <small>{interval(t, intervals[each] ?? 0)}</small>}
            </button>
          ))}
        </div>
      )}
      <label className="faint">
        <progress value={learned} max={learned + due + progress.new || 1} />
        {t.study.counts(due, progress.new, learned)}
      </label>
      {card && <CardActions key={card.id} card={card} onDrop={deal} />}
    </div>
  );
}
