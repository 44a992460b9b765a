import { useServerInfo } from "../app/server";
import { useWords } from "../i18n";
import { Rich } from "../text/Rich";
import { useTitle } from "../ui/hooks";
import { Failure, Pending } from "../ui/Notice";
import { ConnectButton, Facts, Fixed } from "./Connect";
import { useConnection, useDisconnect } from "./queries";

export function Settings() {
  const t = useWords();
  const { model, endpoint, can_connect } = useServerInfo();
  const { data: info, error } = useConnection();
  const disconnect = useDisconnect();
  useTitle(t.connect.settings);
  return (
    <main className="page narrow stack" tabIndex={-1}>
      <h1>{t.connect.settings}</h1>
      {info ? (
        <section className="card stack connect" aria-labelledby="model">
          <h2 id="model">{t.connect.model}</h2>
          {info.current ? (
            <Facts model={info.current} />
          ) : (
            <p>
              <Rich text={model ? t.connect.writes(model, endpoint ?? "") : t.connect.without} />
            </p>
          )}
          {can_connect ? (
            <div className="row">
              <ConnectButton className="primary" label={model ? t.connect.change : undefined} />
              {model && (
                <button type="button" disabled={disconnect.isPending} onClick={() => disconnect.mutate()}>
                  {t.connect.disconnect}
                </button>
              )}
            </div>
          ) : (
            <Fixed info={info} />
          )}
          {can_connect && model && <p className="faint">{t.connect.booksStay}</p>}
          <Failure error={disconnect.error} />
        </section>
      ) : (
        <Pending error={error} />
      )}
    </main>
  );
}
