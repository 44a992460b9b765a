import { useLayoutEffect } from "react";

const depths = new Map<number, number>(); // by history entry
let shown: number | undefined;

history.scrollRestoration = "manual";
// This comes at every change of address, before the next page is drawn.
addEventListener("popstate", () => shown !== undefined && depths.set(shown, scrollY));

/** A new page starts at its top, and one that the reader goes back to is where they left it. */
export function useScrollMemory(location: string) {
  useLayoutEffect(() => {
    const entry: number = history.state?.entry ?? Math.random();
    if (entry === shown) return;
    history.replaceState({ ...history.state, entry }, "");
    scrollTo(0, depths.get(entry) ?? 0);
    shown = entry;
    // The link that was followed may be gone, and a keyboard would have to start from the top bar.
    if (document.activeElement === document.body)
      document.querySelector("main")?.focus({ preventScroll: true });
  }, [location]);
}
