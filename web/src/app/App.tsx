import { useEffect } from "react";
import { ErrorBoundary } from "react-error-boundary";
import { Route, Switch, useLocation } from "wouter";
import { useServer } from "../api/queries";
import type { Server } from "../api/types";
import { Book } from "../book/Book";
import { ConnectDialog } from "../connect/Connect";
import { Settings } from "../connect/Settings";
import { useWords } from "../i18n";
import { AskLibrary } from "../library/AskLibrary";
import { Library } from "../library/Library";
import { Inbox } from "../review/Inbox";
import { Rich } from "../text/Rich";
import { Notice, Pending } from "../ui/Notice";
import { useScrollMemory } from "../ui/scroll";
import { Bar } from "./Bar";
import { SignIn } from "./SignIn";
import { ServerContext } from "./server";

export function App() {
  const t = useWords();
  const { data: server, error } = useServer();
  const [location] = useLocation();
  useScrollMemory(location);
  useEffect(() => {
    document.documentElement.lang = t.locale;
  }, [t]);
  const signedOut = server === null;
  return (
    <>
      <Bar signedIn={!!server} />
      {signedOut ? (
        <SignIn />
      ) : server ? (
        <ErrorBoundary FallbackComponent={Broken} resetKeys={[location]}>
          <Pages server={server} />
        </ErrorBoundary>
      ) : (
        <main className="page">
          <Pending error={error} />
        </main>
      )}
      {server && error instanceof TypeError && (
        <aside className="connection" aria-label={t.app.unreachable}>
          <Notice tone="bad" title={t.app.unreachable}>
            <p>
              <Rich text={t.app.reconnecting} />
            </p>
          </Notice>
        </aside>
      )}
    </>
  );
}

function Pages({ server }: { server: Server }) {
  return (
    <ServerContext value={server}>
      <ConnectDialog>
        <Switch>
          <Route path="/settings" component={Settings} />
          <Route path="/reviews" component={Inbox} />
          <Route path="/ask" component={AskLibrary} />
          <Route path="/books/:id/*?">{({ id }) => <Book key={id} id={id} />}</Route>
          <Route component={Library} />
        </Switch>
      </ConnectDialog>
    </ServerContext>
  );
}

function Broken() {
  const t = useWords();
  return (
    <main className="page narrow">
      <Notice tone="bad" title={t.app.broken}>
        <div className="row">
          <button type="button" onClick={() => location.reload()}>
            {t.app.reload}
          </button>
        </div>
      </Notice>
    </main>
  );
}
