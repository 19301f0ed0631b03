import { type ReactNode, type RefObject, useEffect, useRef } from "react";
import { Form } from "tau/kit/widgets";
import { useEscape } from "./use-escape.ts";

export interface PageCardProps {
  label: string;
  keysRef: RefObject<HTMLTextAreaElement | null>;
  submit: () => void;
  cancel: () => void;
  children: ReactNode;
}

/** A question of the page. It stays inside the panel, so that no page can imitate Tau. */
export function PageCard({ label, keysRef, submit, cancel, children }: PageCardProps): ReactNode {
  const form = useRef<HTMLFormElement>(null);
  useEscape(form, cancel);
  // It takes the focus only from the page, and gives it back.
  useEffect(() => {
    const keys = keysRef.current;
    if (!keys || document.activeElement !== keys) return undefined;
    form.current?.querySelector<HTMLElement>("input:not([hidden]), button")?.focus();
    return () => {
      if (document.activeElement === document.body) keys.focus();
    };
  }, [keysRef]);
  return (
    <Form ref={form} className="preview-dialog" aria-label={label} submit={submit}>
      {children}
    </Form>
  );
}
