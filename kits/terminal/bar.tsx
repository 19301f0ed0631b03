import { Columns2, Ellipsis, MessageSquareQuote, Plus, Rows2, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { Button, Keys, Menu, useWorkbench } from "tau/kit/view";
import { bringForward } from "./open.ts";
import type { TerminalInfo } from "./protocol.ts";

const BUTTONS = [
  { command: "terminal.run", label: "New terminal", icon: Plus },
  { command: "terminal.splitRight", label: "Split right", icon: Columns2 },
  { command: "terminal.splitBelow", label: "Split down", icon: Rows2 },
  { command: "terminal.quote", label: "Add to the prompt", icon: MessageSquareQuote },
  { command: "terminal.close", label: "Close the terminal", icon: Trash2 },
];

interface BarProps {
  thread: string;
  terminals: readonly TerminalInfo[];
  current: TerminalInfo;
  screenReader: boolean;
  setScreenReader: (on: boolean) => void;
}

export function Bar({ thread, terminals, current, screenReader, setScreenReader }: BarProps): ReactNode {
  const { commands } = useWorkbench();
  const hint = Keys.useHint();
  const tabs = [...Map.groupBy(terminals, ({ tab }) => tab)];
  return (
    <div className="terminal-bar hstack">
      <div className="terminal-tabs" role="group" aria-label="Terminals">
        {tabs.map(([tab, panes]) => {
          const { id, title } = tab === current.tab ? current : (panes[0] ?? current);
          return (
            <button key={tab} type="button" aria-current={tab === current.tab} onClick={() => bringForward(thread, id)}>
              <span className="cut">{title}</span>
              {panes.length > 1 && <span>+{panes.length - 1}</span>}
            </button>
          );
        })}
      </div>
      <span className="terminal-way-out caption">{hint("Move focus out", "terminal.leave")}</span>
      {BUTTONS.map(({ command, label, icon }) => (
        <Button key={command} icon={icon} label={label} onClick={() => commands.run(command)} />
      ))}
      <Menu
        align="end"
        entries={() => [
          {
            label: "Screen reader mode",
            toggles: true,
            checked: screenReader,
            run: () => setScreenReader(!screenReader),
          },
        ]}
      >
        <Button icon={Ellipsis} label="Terminal options" />
      </Menu>
    </div>
  );
}
