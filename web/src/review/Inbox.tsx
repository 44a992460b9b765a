import { useInbox } from "../api/queries";
import { useWords } from "../i18n";
import { languageName } from "../i18n/format";
import { Cover } from "../ui/Cover";
import { useTitle } from "../ui/hooks";
import { Pending } from "../ui/Notice";
import { Due } from "./Due";
import { ticketAddress } from "./tickets";

export function Inbox() {
  const t = useWords();
  const { data: tickets, error } = useInbox();
  useTitle(t.review.inbox);
  return (
    <main className="page narrow" tabIndex={-1}>
      <header className="view-head">
        <h1>{t.review.inbox}</h1>
      </header>
      {!tickets && <Pending error={error} />}
      {tickets?.length === 0 && (
        <div className="empty">
          <h2>{t.review.empty}</h2>
          <p>{t.review.emptyHelp}</p>
        </div>
      )}
      <ul className="tickets plain">
        {tickets?.map((ticket) => (
          <li key={ticket.id}>
            <a className={ticket.overdue ? "card overdue" : "card"} href={ticketAddress(ticket)}>
              <Cover title={ticket.title} author={null} />
              <div>
                <h2>{ticket.title}</h2>
                <p>{languageName(t, ticket.language)}</p>
                <Due ticket={ticket} />
                {ticket.target && <p className="faint">{t.review.target(ticket.target)}</p>}
                {ticket.gaps > 0 && <p className="faint warning">{t.reading.gaps(ticket.gaps)}</p>}
              </div>
            </a>
          </li>
        ))}
      </ul>
    </main>
  );
}
