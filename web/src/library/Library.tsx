import sample from "../../../src/bookgist/sample/the-lighthouse-ledger.md?url";
import { PAGE, useLibrary } from "../api/queries";
import { FirstStart } from "../connect/NoModel";
import { useWords } from "../i18n";
import { Cover } from "../ui/Cover";
import { usePageState, useSettled, useTitle } from "../ui/hooks";
import { Pending } from "../ui/Notice";
import { Search } from "../ui/Search";
import { DropTarget, Picker } from "./Drop";
import { Passages } from "./Passages";
import { Shelf } from "./Shelf";
import { UploadNotices } from "./UploadNotices";
import { useUploads } from "./uploads";

export function Library() {
  const t = useWords();
  const [typed, setTyped] = usePageState("search", "");
  const [pages, setPages] = usePageState("pages", 1);
  const query = useSettled(typed.trim().slice(0, 200), 150);
  const { data, error, isPlaceholderData } = useLibrary(query, 0);
  const { uploads, add } = useUploads();
  const search = (words: string) => {
    setTyped(words);
    setPages(1);
  };
  useTitle(t.library.title);
  const addSample = async () =>
    add([new File([await (await fetch(sample)).blob()], "the-lighthouse-ledger.md")]);
  const bare = data?.total === 0 && !typed && !query && !isPlaceholderData;
  return (
    <main className="page library" tabIndex={-1}>
      <DropTarget onFiles={add} />
      {bare && <FirstStart />}
      {bare && (
        <div className="welcome">
          <div className="fan">
            {["Notes", "Gist", "Ideas"].map((title) => (
              <Cover key={title} title={title} author={null} />
            ))}
          </div>
          <h1>{t.library.welcome}</h1>
          <p>{t.library.kinds}</p>
          <Picker onFiles={add} />
          <button type="button" className="link" onClick={addSample}>
            {t.library.sample}
          </button>
          <p className="faint">{t.library.promise}</p>
        </div>
      )}
      {data && !bare && (
        <header className="view-head">
          <h1>{t.library.title}</h1>
          <div className="row">
            <Search label={t.library.search} value={typed} onChange={search} />
            <a className="button" href="#/ask">
              {t.across.title}
            </a>
            <Picker onFiles={add} />
          </div>
        </header>
      )}
      <UploadNotices uploads={uploads} onRetry={add} />
      {!data && <Pending error={error} />}
      {data && data.total > 0 && <Shelf query={query} first={data} pages={pages} />}
      {data?.total === 0 && !bare && <p className="faint">{t.across.noBook}</p>}
      {data && data.total > pages * PAGE && (
        <button type="button" onClick={() => setPages(pages + 1)}>
          {t.library.more}
        </button>
      )}
      {query && <Passages query={query} />}
    </main>
  );
}
