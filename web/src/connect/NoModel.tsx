import { useServerInfo } from "../app/server";
import { useWords } from "../i18n";
import { ConnectButton, Outcome } from "./Connect";
import { LocalServers } from "./LocalServers";
import { useConnect } from "./queries";

/** The first step in an empty library. It stays until the reader has seen how a test went. */
export function FirstStart() {
  const t = useWords();
  const { model, can_connect } = useServerInfo();
  const connect = useConnect();
  const asking = !model && can_connect;
  if (!asking && !connect.isPending && !connect.isSuccess) return null;
  return (
    <section className="card stack connect first-start" aria-label={t.connect.first}>
      {asking && (
        <>
          <strong className="lead">{t.connect.first}</strong>
          <p>{t.connect.without}</p>
          <LocalServers connect={connect} />
          <div className="row">
            <ConnectButton label={t.connect.chooseProvider} />
          </div>
        </>
      )}
      <Outcome connect={connect} />
    </section>
  );
}

/** Above a report that no model wrote. */
export function OnlyHighlights({ job }: { job: string }) {
  const t = useWords();
  const { model, can_connect } = useServerInfo();
  return (
    <div className="only-highlights">
      <p>{t.connect.onlyHighlights}</p>
      {model ? (
        <a className="button" href={`#/books/${job}/new/move`}>
          {t.connect.writeWith(model)}
        </a>
      ) : (
        can_connect && <ConnectButton />
      )}
    </div>
  );
}
