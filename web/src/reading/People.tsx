import { useMemo, useState } from "react";
import { peopleMapAddress } from "../api/client";
import type { Person } from "../api/types";
import { useWords } from "../i18n";
import { plain, Rich } from "../text/Rich";
import { ChapterLinks } from "./ChapterLinks";
import { Description, Entries, type Item } from "./Entries";
import { useReading } from "./reading";

/** Everyone, the most important first, or the one whose rank is `item`. */
export function People({ item }: { item?: string }) {
  const t = useWords();
  const { report, revision, upTo } = useReading();
  const { people } = report;
  const items = useMemo(() => {
    const ranks = new Map(people.map(({ name }, index) => [name, index + 1]));
    return people.map((person) => ({
      ...person,
      text: person.description,
      details: <Details person={person} ranks={ranks} />,
    }));
  }, [people]);
  const chosen = items[Number(item) - 1];
  if (chosen) return <OnePerson person={chosen} />;
  return (
    <Entries title={t.views.people} searchLabel={upTo === null ? t.people.find : t.place.who} items={items}>
      {upTo === null && people.some(({ relations }) => relations.length) && <PeopleMap key={revision} />}
    </Entries>
  );
}

function OnePerson({ person }: { person: Item }) {
  const t = useWords();
  const { report, base } = useReading();
  return (
    <article>
      <header className="chapter-head">
        <p className="kicker">
          <a href={`${base}/people`}>{t.views.people}</a>
        </p>
        <h1 lang={report.language} dir="auto">
          <Rich text={person.name} />
        </h1>
        {person.original && person.original !== person.name && (
          <p className="author" lang={report.book_language}>
            {person.original}
          </p>
        )}
      </header>
      <div className="prose person" lang={report.language}>
        <Description item={person} />
      </div>
    </article>
  );
}

function Details({ person, ranks }: { person: Person; ranks: Map<string, number> }) {
  const t = useWords();
  const { base } = useReading();
  return (
    <>
      {person.relations.length > 0 && (
        <p className="sources">
          {t.people.relations}
          {person.relations.map(({ to, text }, index) => (
            <span key={index}>
              {ranks.has(to) ? <a href={`${base}/people/${ranks.get(to)}`}>{plain(to)}</a> : plain(to)}
              {text && t.people.relation(plain(text))}
            </span>
          ))}
        </p>
      )}
      <ChapterLinks label={t.people.appears} chapters={person.chapters} />
    </>
  );
}

/** The server has no map if only minor people are related. */
function PeopleMap() {
  const t = useWords();
  const { job, revision } = useReading();
  const [missing, setMissing] = useState(false);
  if (missing) return null;
  return (
    <figure className="people-map">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <div tabIndex={0}>
        <img src={peopleMapAddress(job, revision)} alt={t.people.map} onError={() => setMissing(true)} />
      </div>
      <figcaption>{t.people.mapKey}</figcaption>
    </figure>
  );
}
