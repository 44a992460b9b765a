import { Moon, Settings, Sun } from "lucide-react";
import { useLayoutEffect, useSyncExternalStore } from "react";
import { useLocation } from "wouter";
import { useInbox } from "../api/queries";
import { useLanguage, useWords } from "../i18n";
import logo from "../ui/logo.svg";
import { preference } from "../ui/preference";

const useTheme = preference("theme", "system");
const systemDark = matchMedia("(prefers-color-scheme: dark)");

function followSystem(changed: () => void) {
  systemDark.addEventListener("change", changed);
  return () => systemDark.removeEventListener("change", changed);
}

export function Bar({ signedIn }: { signedIn: boolean }) {
  const t = useWords();
  const [language, setLanguage] = useLanguage();
  const other = language === "zh" ? "en" : "zh";
  return (
    <header className="bar">
      <button type="button" className="unseen" onClick={() => document.querySelector("main")?.focus()}>
        {t.app.skip}
      </button>
      <a className="brand" href="#/">
        <img src={logo} alt="" width={26} height={26} /> Bookgist
      </a>
      <nav aria-label={t.app.sections}>{signedIn && <Sections />}</nav>
      <button type="button" className="quiet" lang={other} onClick={() => setLanguage(other)}>
        {t.app.otherLanguage}
      </button>
      <ThemeSwitch />
    </header>
  );
}

function Sections() {
  const t = useWords();
  const [location] = useLocation();
  const tickets = useInbox().data ?? [];
  const tone = tickets.some((ticket) => ticket.overdue) ? "bad" : "busy";
  return (
    <>
      <a href="#/" aria-current={location === "/" ? "page" : undefined}>
        {t.library.title}
      </a>
      <a href="#/reviews" aria-current={location === "/reviews" ? "page" : undefined}>
        {t.review.inbox}{" "}
        {tickets.length > 0 && <span className={`badge tone-${tone}`}>{tickets.length}</span>}
      </a>
      <a
        className="settings-link"
        href="#/settings"
        aria-current={location === "/settings" ? "page" : undefined}
      >
        <Settings /> <span>{t.connect.settings}</span>
      </a>
    </>
  );
}

/** Choosing the system's own theme goes back to following the system. */
function ThemeSwitch() {
  const t = useWords();
  const [theme, setTheme] = useTheme();
  const system = useSyncExternalStore(followSystem, () => (systemDark.matches ? "dark" : "light"));
  const other = (theme === "system" ? system : theme) === "dark" ? "light" : "dark";
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  return (
    <button
      type="button"
      className="icon"
      aria-label={t.app[other]}
      title={t.app[other]}
      onClick={() => setTheme(other === system ? "system" : other)}
    >
      {other === "dark" ? <Moon /> : <Sun />}
    </button>
  );
}
