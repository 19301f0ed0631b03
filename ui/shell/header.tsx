import { ChevronDown, ListCollapse, PanelLeft, TextSearch } from "lucide-react";
import type { ReactNode } from "react";
import { PREFERENCES } from "../../machines/client/preferences.ts";
import type { Detail } from "../../machines/client/transcript-rows.ts";
import type { ThreadInfo, Usage } from "../../machines/protocol/thread.ts";
import { folderName, formatCost, formatCount, titleOrUntitled } from "../format.ts";
import { useSelected, useStore } from "../hooks.ts";
import { Button, IconButton } from "../primitives/button.tsx";
import { Menu, type MenuEntry } from "../primitives/menu.tsx";
import { threadMenu } from "../threads/actions.tsx";
import { useWorkbench } from "../workbench.ts";
import { chordOf, runCommand } from "./run-command.ts";

function Spent({ usage: { cost, covered, tokens, turns } }: { usage: Usage }): ReactNode {
  return (
    <>
      {turns > 0 && (
        <span className="wide-only">
          {turns.toLocaleString()} {turns === 1 ? "turn" : "turns"}
        </span>
      )}
      {tokens > 0 && (cost > 0 || covered === 0) && (
        <span data-tooltip={`${formatCount(tokens)} tokens`}>{formatCost(cost)}</span>
      )}
      {covered > 0 && (
        <span data-tooltip="A subscription covered this. The figure is what the API would have charged.">
          {formatCost(covered)} on plan
        </span>
      )}
    </>
  );
}

function DetailMenu({ thread }: { thread: string }): ReactNode {
  const workbench = useWorkbench();
  const { detailOverride, preferences } = workbench;
  const { options } = PREFERENCES.transcriptDetail;
  const preferred = useStore(preferences.transcriptDetail);
  const detail =
    useSelected(detailOverride, (override) => (override?.thread === thread ? override.detail : undefined)) ?? preferred;
  const entries = (): MenuEntry[] =>
    (Object.keys(options) as Detail[]).map((level) => ({
      label: options[level],
      checked: level === detail,
      run: () => detailOverride.set({ thread, detail: level }),
    }));
  return (
    <Menu align="end" entries={entries}>
      <Button
        look="ghost"
        icon={ListCollapse}
        aria-label={`Detail: ${options[detail]}`}
        data-tooltip={`How much of the work is shown (${chordOf(workbench, "transcript.detail")})`}
      >
        <span className="wide-only">{options[detail]}</span>
      </Button>
    </Menu>
  );
}

/** `title` stands in while there is no thread to describe. */
export function Header({
  info,
  title,
  modelName,
}: {
  info?: ThreadInfo;
  title: string;
  modelName?: string;
}): ReactNode {
  const workbench = useWorkbench();
  const sidebarOpen = useStore(workbench.sidebarOpen);
  return (
    <header className="thread-head">
      {!sidebarOpen && (
        <IconButton icon={PanelLeft} label="Show the sidebar" onClick={() => runCommand(workbench, "sidebar.toggle")} />
      )}
      <div className="thread-name">
        <h1>
          {info ? (
            <Menu entries={() => threadMenu(workbench, info)}>
              <button type="button" className="title-menu">
                <span className="cut">{titleOrUntitled(info.title)}</span>
                <ChevronDown />
              </button>
            </Menu>
          ) : (
            <span className="title-menu">{title}</span>
          )}
        </h1>
        {info && (
          <p className="thread-facts cut">
            <span data-tooltip={info.cwd}>{folderName(info.cwd)}</span>
            {modelName && <span>{modelName}</span>}
            {info.usage && <Spent usage={info.usage} />}
          </p>
        )}
      </div>
      {info && <DetailMenu thread={info.id} />}
      {info && (
        <IconButton
          icon={TextSearch}
          label="Find"
          tooltip={`Find in thread (${chordOf(workbench, "transcript.find")})`}
          onClick={() => runCommand(workbench, "transcript.find")}
        />
      )}
    </header>
  );
}
