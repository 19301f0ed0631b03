import type { Terminal } from "@xterm/xterm";
import { SquareTerminal } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useRef, useState } from "react";
import { Button, Empty, Keys, Skeleton, useActor, useLoaded, useStore, useWorkbench } from "tau/kit/view";
import type { StageOwner } from "../common/api.ts";
import { Bar } from "./bar.tsx";
import { textOf } from "./emulator.ts";
import { KeyRow } from "./key-row.tsx";
import { noteDraft, PANEL } from "./open.ts";
import { Pane } from "./pane.tsx";
import { type TerminalInfo, terminalsOf } from "./protocol.ts";
import { shared } from "./shared.ts";
import "./terminal.css";

const SCREEN_READER_KEY = "tau.terminal.screenReader";

function Terminals({
  thread,
  cwd,
  terminals,
  current,
}: StageOwner & {
  terminals: TerminalInfo[];
  current: TerminalInfo;
}): ReactNode {
  const { storage } = useWorkbench();
  const hint = Keys.useHint();
  const emulator = useRef<Terminal>(undefined);
  const [screenReader, setScreenReader] = useState(() => storage.get(SCREEN_READER_KEY) !== null);
  useEffect(() => {
    const state = shared.current;
    state.panel = { terminals, current, text: () => (emulator.current ? textOf(emulator.current) : "") };
    return () => void (state.panel = undefined);
  }, [terminals, current]);
  const shown = terminals.filter(({ tab }) => tab === current.tab);

  return (
    <div className="terminals vstack" data-keys="terminalFocus">
      <Bar
        thread={thread}
        terminals={terminals}
        current={current}
        screenReader={screenReader}
        setScreenReader={(on) => {
          storage.set(SCREEN_READER_KEY, on ? "on" : null);
          setScreenReader(on);
        }}
      />
      <div className="terminal-columns vstack" data-split={shown.length > 1 || undefined}>
        {[...Map.groupBy(shown, ({ column }) => column)].map(([column, panes]) => (
          <div key={column} className="terminal-column vstack">
            {panes.map((info) => (
              <Pane
                key={info.id}
                info={info}
                thread={thread}
                cwd={cwd}
                isCurrent={info === current}
                label={`Terminal ${terminals.indexOf(info) + 1}. ${hint("Move focus out", "terminal.leave")}`}
                screenReader={screenReader}
                currentRef={emulator}
              />
            ))}
          </div>
        ))}
      </div>
      <KeyRow emulator={emulator} />
    </div>
  );
}

function ThreadPanel({ thread, cwd }: StageOwner): ReactNode {
  const workbench = useWorkbench();
  const { front, opening, focusRequest } = shared.current;
  const terminals = useActor(terminalsOf(thread));
  const chosen = useStore(front, (ids) => ids.get(thread));
  const current = terminals?.find(({ id }) => id === chosen) ?? terminals?.at(-1);
  const first = useLoaded(
    useCallback(async () => {
      if (opening.has(thread)) return;
      noteDraft(workbench, thread);
      const id = await workbench.peer.ask(terminalsOf(thread), "ensure", { cwd });
      if (id !== undefined) front.put(thread, id);
    }, [workbench, thread, cwd, front, opening]),
  );

  // When the active terminal ends, the next one gets the focus. When the last one ends, the panel closes.
  const before = useRef<string>(undefined);
  useEffect(() => {
    const left = before.current;
    before.current = current?.id;
    if (left === undefined || !terminals || terminals.some(({ id }) => id === left)) return;
    if (!current) {
      front.put(thread, undefined);
      workbench.stage.closePanel(PANEL);
    } else if (document.activeElement === document.body) focusRequest.set(current.id);
  }, [workbench, thread, terminals, current, front, focusRequest]);

  if (terminals && current) return <Terminals thread={thread} cwd={cwd} terminals={terminals} current={current} />;
  if (first.error === undefined && (first.loading || !terminals || opening.has(thread)))
    return <Skeleton label="Starting the terminal" lines={1} />;
  return (
    <Empty
      icon={SquareTerminal}
      title={first.error === undefined ? "No terminal is open" : "The terminal did not start"}
    >
      {first.error && <p>{first.error}</p>}
      <Button onClick={() => workbench.commands.run("terminal.run")}>New terminal</Button>
    </Empty>
  );
}

export default function TerminalPanel(owner: StageOwner): ReactNode {
  return <ThreadPanel key={owner.thread} {...owner} />;
}
