import {
  Activity,
  BookText,
  Compass,
  Download,
  GalleryHorizontalEnd,
  History,
  Layers,
  Lightbulb,
  List,
  MessageCircleQuestion,
  Network,
  NotebookPen,
  Plus,
  Users,
  WholeWord,
} from "lucide-react";
import { Fragment, useEffect, useRef } from "react";
import type { Job, Output, Report } from "../api/types";
import { useWords } from "../i18n";
import type { Words } from "../i18n/en";
import { viewName } from "../reading/names";
import { OUTPUTS } from "../setup/Choices";
import { Cover } from "../ui/Cover";
import { StateBadge } from "../ui/StateBadge";

const ICONS = {
  overview: Compass,
  summary: BookText,
  parts: Layers,
  chapters: List,
  people: Users,
  concepts: Lightbulb,
  custom: NotebookPen,
  study_notes: GalleryHorizontalEnd,
  glossary: WholeWord,
  map: Network,
  ask: MessageCircleQuestion,
  downloads: Download,
  versions: History,
  progress: Activity,
};

export type View = keyof typeof ICONS;
const VIEWS = Object.keys(ICONS) as View[];

export const isView = (name?: string): name is View => VIEWS.includes(name as View);
export const isOutput = (view: View): view is Output => OUTPUTS.includes(view as Output);

type Props = {
  job: Job;
  report?: Report;
  outputs: Output[];
  base: string;
  view: View;
  item?: string;
  upTo: number | null;
};
type Tab = { name: string; size?: number; item?: string };

/** A view has one tab, with two exceptions: none if the report has no use for it, and one for each custom output. */
function tabsOf(t: Words, view: View, { job, report, outputs, upTo }: Props): Tab[] {
  const name = viewName(t, view, report, upTo);
  switch (view) {
    case "overview":
      return report?.overview ? [{ name }] : [];
    case "parts":
      return report?.parts.length ? [{ name, size: report.parts.length }] : [];
    case "custom":
      return (report?.custom ?? []).map(({ name, entries }, index) => ({
        name,
        size: entries.length,
        item: `${index}`,
      }));
    case "people": {
      const possible = (report ?? job).model !== null && !(report && outputs.includes(view));
      return report?.people.length || possible ? [{ name, size: report?.people.length }] : [];
    }
    default:
      return [{ name, size: isOutput(view) && view !== "summary" ? report?.[view].length : 0 }];
  }
}

/** The book's views: a column at the side, or a strip on a phone. */
export function Spine(props: Props) {
  const { job, outputs, base, view, item = "0" } = props;
  const t = useWords();
  const nav = useRef<HTMLElement>(null);
  useEffect(() => {
    const current = nav.current?.querySelector<HTMLElement>("[aria-current]");
    if (current) nav.current?.scrollTo(current.offsetLeft - (innerWidth - current.offsetWidth) / 2, 0);
  }, [view, props.report]); // The report adds tabs, which move the current one.
  return (
    <aside className="spine" aria-label={t.reading.contents}>
      <div className="spine-head">
        <Cover title={job.title} author={job.author} job={job} />
        <div>
          <strong lang={job.language}>{job.title}</strong>
          <StateBadge job={job} />
        </div>
      </div>
      <nav ref={nav} aria-label={t.reading.contents}>
        {VIEWS.map((each) => {
          const Icon = ICONS[each];
          const absent = isOutput(each) && !outputs.includes(each);
          return (
            <Fragment key={each}>
              {each === "downloads" && <hr />}
              {tabsOf(t, each, props).map((tab) => (
                <a
                  key={tab.name}
                  href={[base, each, tab.item].filter(Boolean).join("/")}
                  className={absent ? "absent" : undefined}
                  aria-current={each === view && (!tab.item || tab.item === item) ? "page" : undefined}
                >
                  <Icon /> <span>{tab.name}</span> <small>{absent ? <Plus /> : tab.size || ""}</small>
                </a>
              ))}
            </Fragment>
          );
        })}
      </nav>
    </aside>
  );
}
