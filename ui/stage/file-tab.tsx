import { FileQuestion } from "lucide-react";
import type { ReactNode } from "react";
import { pathOfTab, type TabOf } from "../../machines/client/stage/tabs.ts";
import { useSlot } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { CopyButton } from "../primitives/copy-button.tsx";
import { Empty } from "../primitives/feedback.tsx";
import { MiddleTruncate } from "../primitives/middle-truncate.tsx";
import { commands } from "../slots.ts";
import { useWorkbench } from "../workbench.ts";
import { documentSource, type StageOwner } from "./slots.ts";

const VIEW_NAMES = { source: "Source", preview: "Preview", diff: "Changes" };

interface FileTabProps {
  tab: TabOf<"file">;
  owner: StageOwner;
  revision: number;
}

export function FileTab({ tab: { target, preview, requests }, owner, revision }: FileTabProps): ReactNode {
  const workbench = useWorkbench();
  const source = useSlot(documentSource);
  const { path, line, folder: cwd = owner.cwd } = target;
  const views = source?.viewsOf(path) ?? [];
  const view = views.find((offered) => offered === target.view) ?? views[0];
  const offered = useSlot(commands).filter(
    ({ surface, available }) => surface === "file-tab" && available?.(workbench) !== false,
  );
  return (
    <>
      <div className="document-head">
        <MiddleTruncate className="grow" text={pathOfTab(target)} />
        {offered.map(({ id, title, icon }) => (
          <Button key={id} look="ghost" icon={icon} onClick={() => workbench.commands.run(id)}>
            {title}
          </Button>
        ))}
        {views.length > 1 &&
          views.map((other) => (
            <Button
              key={other}
              look="ghost"
              aria-pressed={other === view}
              onClick={() =>
                workbench.stage.send({ type: "open", target: { ...target, view: other, line: undefined }, preview })
              }
            >
              {VIEW_NAMES[other]}
            </Button>
          ))}
        <CopyButton text={pathOfTab(target)} label="Copy the path" />
      </div>
      {source && view ? (
        <source.View key={`${cwd} ${view}`} {...owner} {...{ cwd, path, view, line, requests, revision }} />
      ) : (
        <Empty icon={FileQuestion} title="The file viewer is turned off">
          Turn on Files under Settings → Extensions.
        </Empty>
      )}
    </>
  );
}
