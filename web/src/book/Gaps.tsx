import { use, useState } from "react";
import type { Job } from "../api/types";
import { useWords } from "../i18n";
import { pageRanges } from "../i18n/format";
import { useReading } from "../reading/reading";
import { PricedStart } from "../setup/PricedStart";
import { Notice } from "../ui/Notice";
import { OpenSource } from "./SourcePanel";

export function Gaps({ job, canFill }: { job: Job; canFill: boolean }) {
  const t = useWords();
  const { report, names } = useReading();
  const open = use(OpenSource);
  const [shown, setShown] = useState(false);
  // Another run cannot help with pages that have no readable text.
  const fillable = canFill && report.gaps.some(({ missing }) => missing !== "pages");
  return (
    <Notice tone="warn">
      <details onToggle={(event) => setShown(event.currentTarget.open)}>
        <summary>
          <strong>{t.reading.gaps(report.gaps.length)}</strong>
        </summary>
        <ul>
          {report.gaps.map(({ missing, reason, chapters, passage, passage_end, pages }, index) => (
            <li key={index}>
              {missing === "pages"
                ? t.reading.page(pageRanges(pages))
                : missing === "passage"
                  ? t.reading.passage
                  : t.views[missing]}
              {passage ? (
                <>
                  {" · "}
                  <button
                    type="button"
                    className="link"
                    onClick={() => open({ passages: [{ ...passage, end: passage_end ?? passage.end }] })}
                  >
                    {names.of(passage.chapter)}
                  </button>
                </>
              ) : (
                names.runs(chapters).map(({ name }) => ` · ${name}`)
              )}
              {` · ${t.reading[reason]}`}
            </li>
          ))}
        </ul>
        {shown && fillable && (
          <div className="stack">
            <PricedStart job={job}>{t.reading.fillGaps}</PricedStart>
          </div>
        )}
      </details>
    </Notice>
  );
}
