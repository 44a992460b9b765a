import { Plug } from "lucide-react";
import { createContext, type ReactNode, use, useEffect, useRef, useState } from "react";
import { useWords } from "../i18n";
import { dollars, duration } from "../i18n/format";
import { Rich } from "../text/Rich";
import { Dialog } from "../ui/Dialog";
import { Failure, Notice, Pending } from "../ui/Notice";
import { LocalServers } from "./LocalServers";
import { ProviderForm } from "./ProviderForm";
import { type Connect, type ConnectedModel, type ConnectionInfo, useConnect, useConnection } from "./queries";

const GOOD_WINDOW = 8192; // tokens

const OpenDialog = createContext(() => {});

/** The dialog is above the pages, so that a page keeps its choices while a model is connected. */
export function ConnectDialog({ children }: { children: ReactNode }) {
  const t = useWords();
  const [open, setOpen] = useState(false);
  return (
    <OpenDialog value={() => setOpen(true)}>
      {children}
      {open && (
        <Dialog title={t.connect.title} onClose={() => setOpen(false)}>
          <ConnectPanel onDone={() => setOpen(false)} />
        </Dialog>
      )}
    </OpenDialog>
  );
}

export function ConnectButton({ label, className }: { label?: string; className?: string }) {
  const t = useWords();
  return (
    <button type="button" className={className} onClick={use(OpenDialog)}>
      <Plug /> {label ?? t.connect.title}
    </button>
  );
}

function ConnectPanel({ onDone }: { onDone: () => void }) {
  const t = useWords();
  const { data: info, error } = useConnection();
  const connect = useConnect();
  if (!info) return <Pending error={error} />;
  if (!info.providers.length) return <Fixed info={info} />;
  return (
    <div className="stack connect">
      {!connect.isSuccess && (
        <>
          <LocalServers connect={connect} />
          <ProviderForm info={info} connect={connect} />
        </>
      )}
      <Outcome connect={connect} />
      {connect.isSuccess && (
        <div className="actions">
          <button type="button" className="primary" onClick={onDone}>
            {t.connect.done}
          </button>
        </div>
      )}
    </div>
  );
}

/** Why this server's model cannot be changed from a browser. */
export function Fixed({ info }: { info: ConnectionInfo }) {
  const t = useWords();
  const names = t.list(info.variables.map((name) => `\`${name}\``));
  return (
    <p>
      <Rich text={info.shared ? t.connect.shared : t.connect.fromEnvironment(names)} />
    </p>
  );
}

/** How the test goes. Its button is disabled or gone by the end, so the result takes the focus. */
export function Outcome({ connect }: { connect: Connect }) {
  const t = useWords();
  const { data: passed, error, isPending, isIdle } = connect;
  const result = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (passed || error) result.current?.focus();
  }, [passed, error]);
  if (isIdle) return null;
  return (
    <div ref={result} className="outcome" tabIndex={-1}>
      {isPending && <Notice tone="busy">{t.connect.testing}</Notice>}
      <Failure error={error} title={t.connect.failed} />
      {passed && (
        <Notice tone="good" title={t.connect.passed(duration(t, Math.max(passed.seconds, 1)))}>
          <Facts model={passed} />
          {passed.window && passed.window < GOOD_WINDOW && (
            <p>{t.connect.smallWindow(passed.window.toLocaleString(t.locale))}</p>
          )}
        </Notice>
      )}
    </div>
  );
}

/** Where books go, what one costs, and where the key is. */
export function Facts({
  model: { model, address, book_micros, key, key_variable },
}: {
  model: ConnectedModel;
}) {
  const t = useWords();
  return (
    <>
      <p>
        <Rich text={t.connect.writes(model, address)} />
      </p>
      <p>
        {book_micros === null
          ? t.connect.unpriced
          : book_micros
            ? t.connect.bookCosts(dollars(book_micros))
            : t.connect.free}
      </p>
      {key !== "none" && (
        <p className={key === "memory" || key === "missing" ? "warning" : undefined}>
          <Rich text={t.connect.keyPlace(key_variable ?? "")[key]} />
        </p>
      )}
    </>
  );
}
