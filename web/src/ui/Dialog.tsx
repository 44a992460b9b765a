import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { useWords } from "../i18n";

type Props = {
  title: string;
  onClose: () => void;
  /** It holds work, so Escape leaves it open and only calls `onEscape`. */
  guarded?: boolean;
  onEscape?: () => void;
  children: ReactNode;
};

/** Open for as long as it is mounted. The browser traps the focus and gives it back. */
export function Dialog({ title, onClose, guarded, onEscape, children }: Props) {
  const t = useWords();
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  return (
    <dialog
      ref={dialog}
      aria-labelledby={heading}
      // A browser does not let a page refuse a second Escape, so the dialog is opened again instead.
      onClose={({ currentTarget }) => {
        if (!guarded) return onClose();
        currentTarget.showModal();
        onEscape?.();
      }}
    >
      <h2 id={heading}>{title}</h2>
      {children}
      <button type="button" className="icon close" aria-label={t.close} onClick={onClose}>
        <X />
      </button>
    </dialog>
  );
}
