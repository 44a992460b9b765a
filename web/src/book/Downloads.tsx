import { Download } from "lucide-react";
import { downloadAddress } from "../api/client";
import { useServerInfo } from "../app/server";
import { useWords } from "../i18n";

/** Every format is offered: the server makes one that is not stored from the report, with no call. */
export function Downloads({ job, revision }: { job: string; revision: string }) {
  const t = useWords();
  const { formats } = useServerInfo();
  return (
    <article>
      <header className="view-head">
        <h1>{t.views.downloads}</h1>
      </header>
      <ul className="files plain">
        {formats.map((format) => {
          const [name, about] = t.downloads.formats[format] ?? [format];
          return (
            <li key={format}>
              <a
                className="button"
                href={downloadAddress(job, format, revision)}
                download
                aria-label={t.downloads.get(name)}
              >
                <Download />
                <span>
                  {name} <small>{about}</small>
                </span>
              </a>
            </li>
          );
        })}
      </ul>
    </article>
  );
}
