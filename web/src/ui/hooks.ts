import { useEffect, useState } from "react";

/** The value, once it has stopped changing. */
export function useSettled<Value extends string>(value: Value, milliseconds = 250): Value {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value, milliseconds]);
  return settled;
}

/** State that is still there when the reader reloads this page, or comes back to it with Back. */
export function usePageState<Value>(name: string, initial: Value) {
  const state = useState<Value>(name in (history.state ?? {}) ? history.state[name] : initial);
  const [value] = state;
  useEffect(() => history.replaceState({ ...history.state, [name]: value }, ""), [name, value]);
  return state;
}

export function useTitle(title: string) {
  useEffect(() => {
    document.title = `${title} · Bookgist`;
  }, [title]);
}
