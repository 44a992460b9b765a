import { useEffect, useEffectEvent, useState } from "react";

/** Unsent work, which this tab keeps through a reload or a visit to another page. */
export function useDraft<Draft>(name: string) {
  const key = `bookgist.draft.${name}`;
  const [draft, setDraft] = useState<Draft | null>(() => JSON.parse(sessionStorage.getItem(key) ?? "null"));
  const keep = (next: Draft | null) => {
    setDraft(next);
    if (next === null) sessionStorage.removeItem(key);
    else sessionStorage.setItem(key, JSON.stringify(next));
  };
  return [draft, keep] as const;
}

/** While `active`, Back calls `onBack` and stays on the page, and the browser asks before the tab closes. */
export function useLeaveGuard(active: boolean, onBack: () => void) {
  const back = useEffectEvent(onBack);
  useEffect(() => {
    if (!active) return;
    // Back cannot be refused, so it is given a second entry of this page to leave.
    const address = location.href;
    const addEntry = () => history.pushState({ ...history.state, guard: true }, "");
    const listening = new AbortController();
    const { signal } = listening;
    const stay = () => {
      if (location.href !== address) return;
      addEntry();
      back();
    };
    if (!history.state?.guard) addEntry();
    addEventListener("popstate", stay, { signal });
    addEventListener("beforeunload", (event) => event.preventDefault(), { signal });
    return () => {
      listening.abort();
      if (history.state?.guard) history.back();
    };
  }, [active]);
}
