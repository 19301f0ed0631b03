import { ChevronDown, ChevronUp, Search, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useCallback, useEffect, useState } from "react";
import { threadAt } from "../../machines/protocol/thread.ts";
import { focusComposer } from "../composer/field.ts";
import { useLoaded } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { useWorkbench } from "../workbench.ts";

const TYPING_PAUSE_MS = 120;

/** Find in thread. The host searches, so messages that are not loaded count too. It starts at the newest. */
export default function FindBar({ thread }: { thread: string }): ReactNode {
  const { peer, route, finding } = useWorkbench();
  const [typed, setTyped] = useState("");
  const [{ text, index }, setSearch] = useState({ text: "", index: 0 });
  useEffect(() => {
    const timer = setTimeout(() => setSearch({ text: typed.trim(), index: 0 }), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const {
    value: entries,
    error,
    loading,
  } = useLoaded(
    useCallback(() => (text ? peer.ask(threadAt(thread), "find", { text }) : undefined), [peer, thread, text]),
  );

  const entry = entries?.[index];
  useEffect(() => {
    if (!loading && route.current.id === thread)
      route.set({ id: thread, reveal: entry === undefined ? undefined : { entry, text } });
  }, [route, thread, entry, text, loading]);

  const count = entries?.length ?? 0;
  const step = (by: number): void => setSearch({ text, index: (index + by + count) % Math.max(1, count) });
  const close = (): void => {
    finding.set(false);
    // The message stays open where it was found; only the marks go.
    if (entry !== undefined) route.set({ id: thread, reveal: { entry, text: "" } });
    focusComposer();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Escape") close();
    else if (event.key === "Enter" && event.target instanceof HTMLInputElement) step(event.shiftKey ? -1 : 1);
    else return;
    event.preventDefault();
  };
  return (
    <search className="find-bar surface" onKeyDown={onKeyDown}>
      <Search />
      <input
        id="find-field"
        autoFocus
        aria-label="Find in thread"
        placeholder="Find in thread"
        maxLength={1000}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
      <output className="quiet">{error ?? (entries && (count > 0 ? `${index + 1} of ${count}` : "No match"))}</output>
      <Button icon={ChevronUp} label="Older match" data-repeatable disabled={count < 2} onClick={() => step(1)} />
      <Button icon={ChevronDown} label="Newer match" data-repeatable disabled={count < 2} onClick={() => step(-1)} />
      <Button icon={X} label="Close" onClick={close} />
    </search>
  );
}
