import { CircleAlert, CircleCheck, Info, LoaderCircle, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useWords } from "../i18n";
import { Rich } from "../text/Rich";

const ICONS = { busy: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

type Props = { tone: keyof typeof ICONS; title?: string; children?: ReactNode };

export function Notice({ tone, title, children }: Props) {
  const Icon = ICONS[tone];
  return (
    <div className={`notice tone-${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <Icon />
      <div>
        {title && <strong>{title}</strong>}
        {children}
      </div>
    </div>
  );
}

/** A message from the server, in the interface's language. */
export const Message = ({ text }: { text: string }) => <Rich text={useWords().fromServer(text)} />;

export function Failure({ error, title }: { error: Error | null; title?: string }) {
  const t = useWords();
  if (!error) return null;
  return (
    <Notice tone="bad" title={title}>
      <p>
        {/* A TypeError is how `fetch` says that nobody answered. */}
        {error instanceof TypeError ? t.app.unreachable : <Message text={error.message} />}
      </p>
    </Notice>
  );
}

export const Spinner = () => <LoaderCircle className="spinning" />;

/** What stands in for data that has not come. */
export function Pending({ error }: { error: Error | null }) {
  const t = useWords();
  if (error) return <Failure error={error} />;
  return (
    <p className="loading" role="status">
      <Spinner /> {t.loading}
    </p>
  );
}
