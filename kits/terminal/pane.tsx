import type { Terminal } from "@xterm/xterm";
import { Folder } from "lucide-react";
import { type ReactNode, type RefObject, useEffect, useRef } from "react";
import { Button, useStore, useWorkbench } from "tau/kit/view";
import { drawTerminal } from "./emulator.ts";
import type { TerminalInfo } from "./protocol.ts";
import { shared } from "./shared.ts";

interface PaneProps {
  info: TerminalInfo;
  thread: string;
  /** The thread's folder. */
  cwd: string;
  isCurrent: boolean;
  label: string;
  screenReader: boolean;
  /** The current pane puts its emulator here. */
  currentRef: RefObject<Terminal | undefined>;
}

export function Pane({ info, thread, cwd, isCurrent, label, screenReader, currentRef }: PaneProps): ReactNode {
  const workbench = useWorkbench();
  const { front, focusRequest } = shared.current;
  const { id, failure } = info;
  const parent = useRef<HTMLDivElement>(null);
  const emulator = useRef<Terminal>(undefined);
  const isWanted = useStore(focusRequest) === id;

  useEffect(() => {
    const life = new AbortController();
    if (parent.current) emulator.current = drawTerminal(workbench, id, parent.current, life.signal);
    return () => life.abort();
  }, [workbench, id]);
  useEffect(() => {
    const terminal = emulator.current;
    if (!terminal) return;
    terminal.options.screenReaderMode = screenReader;
    terminal.textarea?.setAttribute("aria-label", label);
    terminal.textarea?.toggleAttribute("data-takes-focus", isCurrent);
    if (isCurrent) currentRef.current = terminal;
  }, [isCurrent, label, screenReader, currentRef]);
  useEffect(() => {
    if (!isWanted) return;
    focusRequest.set(undefined);
    emulator.current?.focus();
  }, [isWanted, focusRequest]);

  return (
    <div className="terminal-pane vstack" onFocus={() => front.put(thread, id)}>
      {info.cwd !== cwd && (
        <div className="terminal-folder hstack" role="note">
          <Folder />
          <span className="grow">This terminal started in {info.cwd}, not in the thread's folder.</span>
        </div>
      )}
      <div ref={parent} className="terminal-screen" />
      {failure && (
        <div className="terminal-failure hstack" role="status">
          <span className="grow">{failure}</span>
          <Button
            onClick={() => {
              front.put(thread, id);
              workbench.commands.run("terminal.close");
            }}
          >
            Close
          </Button>
        </div>
      )}
    </div>
  );
}
