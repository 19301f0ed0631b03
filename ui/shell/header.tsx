import { ChevronDown, Ellipsis, ListCollapse, PanelLeft, PanelRight, TextSearch } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { Model } from "../../machines/protocol/models.ts";
import type { ThreadInfo, Usage } from "../../machines/protocol/thread.ts";
import { counted } from "../../machines/words.ts";
import { useLock } from "../access.ts";
import { formatCost, formatCount, titleOrUntitled } from "../format.ts";
import { useStore } from "../hooks.ts";
import { useHint } from "../keys/live-bindings.ts";
import { RuntimeMark } from "../models/marks.tsx";
import { Button } from "../primitives/button.tsx";
import { Menu, type MenuEntry } from "../primitives/menu.tsx";
import { Region } from "../primitives/region.tsx";
import { threadFacts, titleBar } from "../slots.ts";
import { ToolButtons, useToolEntries } from "../stage/tools.tsx";
import { FolderFact } from "../threads/folder-choice.tsx";
import { detailEntries } from "../transcript/detail-entries.ts";
import { useWorkbench } from "../workbench.ts";
import { usePhone } from "./touch-pieces.ts";

function Spent({ usage: { cost, covered, tokens, turns } }: { usage: Usage }): ReactNode {
  return (
    <>
      {cost > 0 && (
        <span className="spent" data-tooltip={`${formatCount(tokens)} tokens in ${counted(turns, "turn")}`}>
          {formatCost(cost)}
        </span>
      )}
      {tokens > 0 && cost + covered === 0 && (
        <span className="spent" data-tooltip="The price of this model is not known.">
          {formatCount(tokens)} tokens
        </span>
      )}
      {covered > 0 && (
        <span
          className="spent"
          data-tooltip="Included in your subscription. This is what the same usage would cost through the API."
        >
          {formatCost(covered)} on plan
        </span>
      )}
    </>
  );
}

interface HeaderProps {
  info?: ThreadInfo;
  /** The title to show while there is no thread. */
  title: string;
  model?: Model;
  /** `none` without a project, and `empty` while it is hidden and has no tab. */
  stage: "none" | "empty" | "hidden" | "shown";
}

function Buttons({ info, stage }: Pick<HeaderProps, "info" | "stage">): ReactNode {
  const hint = useHint();
  const workbench = useWorkbench();
  const { commands } = workbench;
  const tools = useToolEntries();
  if (stage === "none") return null;
  const more = (): MenuEntry[] => [
    ...tools,
    ...(info
      ? [
          "separator" as const,
          commands.menuEntry("transcript.find", { icon: TextSearch }),
          { label: "Transcript detail", icon: ListCollapse, entries: detailEntries(workbench, info.id) },
        ]
      : []),
  ];
  return (
    <>
      {stage !== "shown" && (
        <span className="header-tools">
          <ToolButtons />
        </span>
      )}
      <Menu align="end" entries={more}>
        <Button icon={Ellipsis} label="More tools" />
      </Menu>
      {stage !== "empty" && (
        <Button
          icon={PanelRight}
          label="Side panel"
          aria-pressed={stage === "shown"}
          tooltip={hint(stage === "shown" ? "Hide the side panel" : "Show the side panel", "stage.toggle")}
          onClick={() => commands.run("stage.toggle")}
        />
      )}
    </>
  );
}

function HeaderView({ info, title, model, stage }: HeaderProps): ReactNode {
  const workbench = useWorkbench();
  const sidebarOpen = useStore(workbench.sidebarOpen);
  const phone = usePhone();
  // The composer names the model, and the branch needs the room.
  const hasComposer = useLock() === undefined && !info?.subAgent;
  return (
    <header className="thread-head hstack">
      {phone && <phone.BackButton />}
      {!phone && !sidebarOpen && (
        <Button icon={PanelLeft} label="Show the sidebar" onClick={() => workbench.commands.run("sidebar.toggle")} />
      )}
      <div className="thread-name">
        <h1>
          {info ? (
            <Menu title={() => titleOrUntitled(info.title)} entries={() => workbench.commands.threadMenu(info)}>
              <button type="button" className="title-menu hstack">
                <span className="cut">{titleOrUntitled(info.title)}</span>
                <ChevronDown />
              </button>
            </Menu>
          ) : (
            <span className="title-menu hstack">{title}</span>
          )}
        </h1>
        {info && (
          <p className="thread-facts cut">
            {phone && <phone.HostFact />}
            <FolderFact info={info} />
            <Region slot={threadFacts} props={{ info }} />
            {(phone || !hasComposer) && (info.model ?? model) && (
              <span>
                <span className="brands">
                  <RuntimeMark runtime={info.runtime} />
                </span>
                {model?.name ?? info.model}
              </span>
            )}
            {info.usage && <Spent usage={info.usage} />}
          </p>
        )}
      </div>
      {info && <Region slot={titleBar} props={{ info }} />}
      {phone ? (
        <phone.PhoneTools thread={info?.id} hasStage={stage !== "none"} />
      ) : (
        <Buttons info={info} stage={stage} />
      )}
    </header>
  );
}

export const Header = memo(HeaderView);
