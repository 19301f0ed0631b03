import { type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import { Button, useWorkbench } from "tau/kit/view";
import { PageCard, type PageCardProps } from "./page-card.tsx";
import { previewOf, type SentFile, type UserRequest } from "./protocol.ts";
import { readForPage } from "./sent-files.ts";

interface PageRequestProps extends UserRequest, Pick<PageCardProps, "keysRef"> {
  thread: string;
}

const TEXTS: Record<UserRequest["kind"], [title: string, text: string, verb?: string]> = {
  files: [
    "The page wants you to choose a file",
    "It receives only the files that you choose on this device.",
    "Choose…",
  ],
  folder: ["The page wants you to choose a folder", "Preview can upload files, but not folders."],
  clipboard: ["The page wants to read your clipboard", "It receives the text that you copied last.", "Paste"],
};

/** Lets the user give the page files or the clipboard of this device. */
export function PageRequest({ thread, keysRef, id, kind, multiple, accept }: PageRequestProps): ReactNode {
  const { attempt, peer } = useWorkbench();
  const field = useRef<HTMLInputElement>(null);
  const [title, text, verb] = TEXTS[kind];
  const give = (read: () => Promise<{ files?: SentFile[]; text?: string }>): void =>
    attempt(async () => peer.ask(previewOf(thread), "give", { id, ...(await read()) }));
  const cancel = (): void => give(() => Promise.resolve({}));
  // Right after the user's click in the page, the browser still lets the chooser open without another one.
  useLayoutEffect(() => {
    if (document.activeElement === keysRef.current && navigator.userActivation.isActive) field.current?.click();
  }, [keysRef]);
  const onCancel = useEffectEvent(cancel);
  useEffect(() => {
    const ended = new AbortController();
    field.current?.addEventListener("cancel", () => onCancel(), { signal: ended.signal });
    return () => ended.abort();
  }, []);
  const submit = (): void =>
    kind === "clipboard" ? give(async () => ({ text: await navigator.clipboard.readText() })) : field.current?.click();
  return (
    <PageCard label={title} keysRef={keysRef} submit={submit} cancel={cancel}>
      <strong role="alert">{title}</strong>
      <p>{text}</p>
      {kind === "files" && (
        <input
          ref={field}
          type="file"
          hidden
          multiple={multiple}
          accept={accept}
          onChange={({ target }) => {
            const chosen = [...(target.files ?? [])];
            target.value = "";
            give(async () => ({ files: await readForPage(chosen) }));
          }}
        />
      )}
      <div>
        <Button onClick={cancel}>Cancel</Button>
        {verb && (
          <Button look="primary" type="submit">
            {verb}
          </Button>
        )}
      </div>
    </PageCard>
  );
}
