import { ArrowRight, Check, RotateCcw, X } from "lucide-react";
import { useRef, useState } from "react";
import { answer, api } from "../api/client";
import { useWords } from "../i18n";
import { useReading } from "../reading/reading";
import { Rich } from "../text/Rich";
import { Failure, Pending } from "../ui/Notice";
import { Lesson, Misses } from "./Card";
import { type Filter, type QuizQuestion, useParams, useQuiz, useStudyChange } from "./queries";

/** The latest quiz goes on from its first open question, and ends with the score and the misses. */
export function Quiz({ filter, canStart }: { filter: Filter; canStart: boolean }) {
  const t = useWords();
  const params = useParams(filter);
  const { data: quiz, error } = useQuiz();
  const [held, hold] = useState<string>(); // the card whose answer is being looked at
  const face = useRef<HTMLDivElement>(null);
  const advance = () => {
    hold(undefined);
    face.current?.scrollIntoView({ block: "nearest" });
    face.current?.focus({ preventScroll: true }); // The next Tab reaches the first choice.
  };
  const start = useStudyChange(() => answer(api.POST("/api/jobs/{job}/study/quiz", { params })), advance);
  const reply = useStudyChange((body: { card: string; choice: number }) => {
    hold(body.card);
    return answer(api.POST("/api/jobs/{job}/study/quiz/answers", { params, body }));
  });
  if (quiz === undefined) return <Pending error={error} />;
  const questions = quiz?.questions ?? [];
  const open = questions.find(({ given }) => given === null);
  const question = questions.find(({ card }) => card.id === held) ?? open;
  const misses = questions.filter(({ given, right }) => given !== right).map(({ card }) => card);
  return (
    <div className="deck">
      <div ref={face} className="flash-card" tabIndex={-1}>
        {question ? (
          <>
            <p className="faint">{t.study.question(questions.indexOf(question) + 1, questions.length)}</p>
            <Question
              key={question.card.id}
              question={question}
              onAnswer={(choice) => reply.isPending || reply.mutate({ card: question.card.id, choice })}
            />
          </>
        ) : quiz ? (
          <>
            <h2 className="prose">{t.study.score(quiz.score, questions.length)}</h2>
            {misses.length > 0 && <Misses cards={misses} />}
          </>
        ) : (
          <p className="prose">{canStart ? t.study.aboutQuiz : t.study.noQuiz}</p>
        )}
      </div>
      <Failure error={start.error ?? reply.error} />
      <div className="row onward">
        {question && (
          <button type="button" className="primary" disabled={question.given === null} onClick={advance}>
            <ArrowRight /> {open ? t.study.next : t.study.result}
          </button>
        )}
        <button
          type="button"
          className={question ? undefined : "primary"}
          disabled={!canStart}
          onClick={() => start.isPending || start.mutate()}
        >
          {quiz && <RotateCcw />} {quiz ? t.study.restart : t.study.start}
        </button>
      </div>
    </div>
  );
}

type Props = { question: QuizQuestion; onAnswer: (choice: number) => void };

function Question({ question: { card, choices, right, given }, onAnswer }: Props) {
  const t = useWords();
  const { report } = useReading();
  const answered = given !== null;
  return (
    <div className="prose" lang={report.language} dir="auto">
      <h2>
        <Rich text={card.front} />
      </h2>
      <fieldset className="choices" aria-label={t.study.choices}>
        {choices.map((choice, index) => {
          const isRight = answered && index === right;
          const isWrong = !isRight && index === given;
          return (
            <button
              key={choice}
              type="button"
              className={isRight ? "tone-good" : isWrong ? "tone-bad" : undefined}
              aria-disabled={answered}
              onClick={() => answered || onAnswer(index)}
            >
              <span>
                <Rich text={choice} />
              </span>
              {isRight && <Check role="img" aria-label={t.study.rightAnswer} />}
              {isWrong && <X role="img" aria-label={t.study.yourAnswer} />}
            </button>
          );
        })}
      </fieldset>
      <div aria-live="polite">
        {answered && (
          <>
            <p>
              <strong>{given === right ? t.study.right : t.study.wrong}</strong>
            </p>
            <Lesson card={card} />
          </>
        )}
      </div>
    </div>
  );
}
