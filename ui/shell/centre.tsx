import { useSelector } from "@xstate/react";
import { type ReactNode, useLayoutEffect, useMemo, useRef, useState } from "react";
import { boundsOf, CHAT, DRAWER, usualChatWidth, within } from "../../machines/client/device/layout.ts";
import { layoutOf } from "../../machines/client/stage/machine.ts";
import { focusComposer } from "../composer/field.ts";
import { useSlot, useStore } from "../hooks.ts";
import { deferred } from "../primitives/deferred.tsx";
import { Resizer } from "../primitives/resizer.tsx";
import { panels } from "../stage/slots.ts";
import { useProjectOf } from "../threads/use-thread-watch.ts";
import { useWorkbench } from "../workbench.ts";
import { Conversation } from "./conversation.tsx";
import { usePhone } from "./touch-pieces.ts";

export const Stage = deferred(() => import("../stage/stage.tsx"));
const PageView = deferred(() => import("./page.tsx"));

/** The conversation with its drawer, and the stage beside it or in its place. */
export function Centre({ width, height, covered }: { width: number; height: number; covered: boolean }): ReactNode {
  const { route, stages, layout } = useWorkbench();
  const thread = useStore(route, ({ id }) => id);
  const page = useStore(route, (shown) => shown.page);
  const { actor } = stages.of(thread);
  const stage = useSelector(actor, (snapshot) => snapshot);
  // The project is unknown for a frame as a draft becomes its thread, and the stage stays through that.
  const known = useProjectOf(thread);
  const [last, setLast] = useState({ thread, cwd: known });
  if (last.thread !== thread || (known !== undefined && known !== last.cwd)) setLast({ thread, cwd: known });
  const { cwd } = last;
  const owner = useMemo(() => (cwd === undefined ? undefined : { thread, cwd }), [thread, cwd]);

  const phone = usePhone();
  const bothFit = !phone && width >= CHAT.least + CHAT.leaves;
  const placed = layoutOf(stage);
  const inFront = placed === "maximized" || stage.matches({ layout: "inFront" });
  const shows = !owner ? "chat" : placed === "beside" && bothFit ? "both" : inFront ? "stage" : "chat";
  const hasDrawer = stage.context.drawer !== undefined && owner !== undefined;

  const showedStage = useRef(false);
  useLayoutEffect(() => {
    if (showedStage.current && shows === "chat" && document.activeElement === document.body) focusComposer();
    showedStage.current = shows !== "chat";
  }, [shows]);

  const [chatBounds, drawerBounds] = [boundsOf(CHAT, width), boundsOf(DRAWER, height)];
  // Every tab counts, so that the tabs do not move under the pointer when the user switches between them.
  const { tabs } = stage.context;
  const offered = useSlot(panels);
  const onlyLists = tabs.every(
    ({ target }) => target.kind === "panel" && offered.some(({ id, narrow }) => narrow && id === target.panel),
  );
  const usualWidth = within(usualChatWidth(width, onlyLists ? "list" : "document"), chatBounds);
  const dragged = onlyLists ? layout.listWidth : layout.chatWidth;
  // This converts between the chat's width and the stored one, in either direction.
  const convert = (size: number): number => (onlyLists ? width - size : size);
  const stored = useStore(dragged);
  const chatWidth = stored === 0 ? usualWidth : within(convert(stored), chatBounds);
  const drawerHeight = within(useStore(layout.drawerHeight), drawerBounds);
  return (
    <div
      className="centre"
      inert={covered}
      data-shows={shows}
      style={{ "--chat": `${chatWidth}px`, "--drawer": `${hasDrawer ? drawerHeight : 0}px` }}
    >
      {page === undefined ? (
        <Conversation
          stage={shows !== "chat" ? "shown" : tabs.length > 0 ? "hidden" : "empty"}
          covered={shows === "stage"}
        />
      ) : (
        <PageView id={page} covered={shows === "stage"} />
      )}
      {phone && shows === "stage" && <phone.Grip close={() => actor.send({ type: "show-chat" })} />}
      {owner && (shows !== "chat" || hasDrawer) && (
        <Stage
          key={thread}
          stage={stage}
          owner={owner}
          shows={shows}
          chatDivider={
            <Resizer
              className="chat-divider"
              label="Width of the chat"
              edge="right"
              size={chatWidth}
              usual={usualWidth}
              bounds={chatBounds}
              onResize={(size) => dragged.set(size === usualWidth ? 0 : convert(size))}
              onHide={() => actor.send({ type: "maximize" })}
            />
          }
          drawerDivider={
            <Resizer
              className="drawer-divider"
              label="Height of the bottom panel"
              edge="top"
              size={drawerHeight}
              usual={DRAWER.usual}
              bounds={drawerBounds}
              onResize={(size) => layout.drawerHeight.set(size)}
            />
          }
        />
      )}
    </div>
  );
}
