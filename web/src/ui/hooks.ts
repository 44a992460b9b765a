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

/** State that is still there when the reader comes back to this page with Back. */
export function usePageState<Value>(name: string, initial: Value): [Value, (value: Value) => void] {
  const [value, setValue] = useState<Value>(history.state?.[name] ?? initial);
  const keep = (next: Value) => {
    setValue(next);
    history.replaceState({ ...history.state, [name]: next }, "");
  };
  return [value, keep];
}

export function useTitle(title: string) {
  useEffect(() => {
    document.title = `${title} · Bookgist`;
  }, [title]);
}
