import { ChevronDown, ListCollapse, PanelLeft, PanelRight, TextSearch } from "lucide-react";
import { memo, type ReactNode } from "react";
import { PREFERENCES } from "../../machines/client/device/preferences.ts";
import type { Model } from "../../machines/protocol/models.ts";
import type { ThreadInfo, Usage } from "../../machines/protocol/thread.ts";
import { counted } from "../../machines/words.ts";
import { formatCost, formatCount, titleOrUntitled } from "../format.ts";
import { useStore } from "../hooks.ts";
import { useHint } from "../keys/live-bindings.ts";
import { RouteMarks } from "../models/marks.tsx";
import { Button } from "../primitives/button.tsx";
import { Menu } from "../primitives/menu.tsx";
import { Region } from "../primitives/region.tsx";
import { threadFacts, titleBar } from "../slots.ts";
import { Tools } from "../stage/tools.tsx";
import { FolderFact } from "../threads/folder-choice.tsx";
import { detailEntries } from "../transcript/detail-entries.ts";
import { useWorkbench } from "../workbench.ts";
import { usePhone } from "./touch-pieces.ts";

function Spent({ usage: { cost, covered, tokens, turns } }: { usage: Usage }): ReactNode {
  return (
    <>
      {turns > 0 && <span className="wide-only">{counted(turns, "turn")}</span>}
      {cost > 0 && (
        <span className="spent" data-tooltip={`${formatCount(tokens)} tokens`}>
          {formatCost(cost)}
        </span>
      )}
      {tokens > 0 && cost + covered === 0 && (
        <span className="spent" data-tooltip="No price is known.">
          {formatCount(tokens)} tokens
        </span>
      )}
      {covered > 0 && (
        <span
          className="spent"
          data-tooltip="A subscription covered this. The figure is what the API would have charged."
        >
          {formatCost(covered)} on plan
        </span>
      )}
    </>
  );
}

function DetailMenu({ thread }: { thread: string }): ReactNode {
  const workbench = useWorkbench();
  const { detailOverride, preferences } = workbench;
  const hint = useHint();
  const { options } = PREFERENCES.transcriptDetail;
  const preferred = useStore(preferences.transcriptDetail);
  const detail =
    useStore(detailOverride, (override) => (override?.thread === thread ? override.detail : undefined)) ?? preferred;
  return (
    <Menu align="end" entries={() => detailEntries(workbench, thread)}>
      <Button
        look="ghost"
        icon={ListCollapse}
        aria-label={`Detail: ${options[detail]}`}
        data-tooltip={hint("How much of the work is shown", "transcript.detail")}
      >
        <span className="wide-only">{options[detail]}</span>
      </Button>
    </Menu>
  );
}

interface HeaderProps {
  info?: ThreadInfo;
  /** The title to show while there is no thread. */
  title: string;
  model?: Model;
  stage: "none" | "hidden" | "shown";
}

function Buttons({ info, stage }: Pick<HeaderProps, "info" | "stage">): ReactNode {
  const hint = useHint();
  const { commands } = useWorkbench();
  return (
    <>
      {info && <DetailMenu thread={info.id} />}
      {info && (
        <Button
          icon={TextSearch}
          label="Find"
          tooltip={hint("Find in thread", "transcript.find")}
          onClick={() => commands.run("transcript.find")}
        />
      )}
      {stage === "hidden" && (
        <span className="header-tools wide-only">
          <Tools />
        </span>
      )}
      {stage !== "none" && (
        <Button
          icon={PanelRight}
          label="Stage"
          aria-pressed={stage === "shown"}
          tooltip={hint(stage === "shown" ? "Hide the stage" : "Show the stage", "stage.toggle")}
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
            {(info.model ?? model) && (
              <span>
                {model && <RouteMarks runtime={info.runtime} model={model} />}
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
