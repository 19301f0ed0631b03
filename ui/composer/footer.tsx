import { ArrowUp, Brain, CircleStop, Ellipsis, History, Paperclip, Shrink } from "lucide-react";
import { type ReactNode, useEffect, useLayoutEffect, useReducer, useRef, useState } from "react";
import { isBlank } from "../../machines/client/composer/drafts.ts";
import { footerLayout } from "../../machines/client/composer/footer-layout.ts";
import { formatChord, thinkingLabel } from "../format.ts";
import { useSlot, useStore } from "../hooks.ts";
import { useHint } from "../keys/live-bindings.ts";
import { RuntimeMark, useRuntimeInfo } from "../models/marks.tsx";
import { openModelPicker } from "../models/open.tsx";
import { Button } from "../primitives/button.tsx";
import { Menu, type MenuEntry } from "../primitives/menu.tsx";
import { composerControls } from "../slots.ts";
import { useWorkbench } from "../workbench.ts";
import { chooseFiles } from "./attachments.ts";
import { ContextUse } from "./context-use.tsx";
import { MODEL_BUTTON_ID } from "./field.ts";
import type { ComposerState } from "./state.ts";

function useSendHints(running: boolean): string {
  const { preferences } = useWorkbench();
  const [usual, other] =
    useStore(preferences.sendShortcut) === "modEnter" ? ["mod+enter", "mod+shift+enter"] : ["enter", "mod+enter"];
  const [first, second] = useStore(preferences.whileRunning) === "steer" ? ["steers", "queues"] : ["queues", "steers"];
  const sends = running
    ? `${formatChord(usual)} ${first}, ${formatChord(other)} ${second}\n${formatChord("alt+up")} edits the last queued prompt`
    : `${formatChord(usual)} sends`;
  return `${sends}\n${formatChord("shift+enter")} starts a new line\n/ commands, $ skills, @ files, ! shell`;
}

export function Footer({
  composer,
  vimMode,
  readOnly,
  onSend,
}: {
  composer: ComposerState;
  vimMode?: string;
  readOnly: boolean;
  onSend: () => void;
}): ReactNode {
  const workbench = useWorkbench();
  const { id, draft, info, model, modelKey, runtime } = composer;
  const thinking = model?.thinkingLevels.find((level) => level === composer.thinking) ?? "auto";
  const agent = useRuntimeInfo(runtime)?.label ?? runtime;
  const row = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(Infinity);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? Infinity));
    if (row.current) observer.observe(row.current);
    return () => observer.disconnect();
  }, []);

  const offered = useSlot(composerControls);
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    const stops = offered.map(({ follows }) => follows?.subscribe(redraw));
    return () => stops.forEach((stop) => stop?.());
  }, [offered]);
  const controls = offered.flatMap(({ id: key, placement, describe }) => {
    const described = describe(workbench, composer);
    return described ? [{ ...described, key, placement }] : [];
  });
  const forRow = controls.filter(({ placement }) => placement === "row");
  const inForce = forRow.filter((control) => control.inForce);
  const others = forRow.filter((control) => !control.inForce);
  const layout = footerLayout(width, inForce.length, others.length);
  // A bare icon goes last, or it would look like the icon of the label after it.
  const shown = layout.labels ? forRow : [...(layout.keepsInForce ? inForce : []), ...others.slice(0, layout.others)];
  const unlabelled = layout.keepsInForce ? [] : inForce.map(({ label, caption }) => caption ?? label);
  const thinkingAs = model?.thinkingLevels.length ? layout.thinking : undefined;
  const chooseThinking = (): void => openModelPicker(workbench, "thinking");

  const more = (): MenuEntry[] => [
    { label: "Attach files", icon: Paperclip, run: () => chooseFiles(workbench, id) },
    workbench.commands.menuEntry("composer.history", { icon: History }),
    workbench.commands.menuEntry("thread.compact", { icon: Shrink }),
    ...(thinkingAs === "menu"
      ? [{ label: "Thinking", icon: Brain, hint: thinkingLabel(thinking), run: chooseThinking }]
      : []),
    ...controls
      .filter((control) => !shown.includes(control))
      .map(({ name, icon, label, entries }) => ({ label: name, icon, hint: label, entries })),
  ];
  const modelName = model?.name ?? modelKey ?? (composer.catalog && !composer.loading ? "No model" : "Model");
  const hint = useHint();
  const hints = useSendHints(info?.phase !== undefined);

  return (
    <div ref={row} className="composer-footer">
      {unlabelled.length > 0 && <p className="in-force cut">{unlabelled.join(" · ")}</p>}
      <Button
        id={MODEL_BUTTON_ID}
        look="pill"
        aria-haspopup="dialog"
        aria-label={`Model: ${modelName}`}
        data-tooltip={hint(modelKey ? `${agent} with ${modelKey}` : "Choose a model", "model.pick")}
        onClick={() => openModelPicker(workbench)}
      >
        {model && <RuntimeMark runtime={runtime} />}
        <span className="cut">{modelName}</span>
      </Button>
      {thinkingAs && thinkingAs !== "menu" && (
        <Button
          look="ghost"
          icon={thinkingAs === "icon" ? Brain : undefined}
          aria-haspopup="dialog"
          aria-label={`Thinking: ${thinking}`}
          data-tooltip={`Thinking level: ${thinkingLabel(thinking)}`}
          onClick={chooseThinking}
        >
          {thinkingAs === "label" && `Thinking: ${thinkingLabel(thinking)}`}
        </Button>
      )}
      {shown.map(({ key, name, label, caption = label, icon, entries, inForce: hasText }) => (
        <Menu key={key} side="top" entries={() => entries}>
          <Button
            look="ghost"
            icon={layout.labels || !hasText ? icon : undefined}
            className={!layout.labels && hasText ? "text-only" : undefined}
            aria-label={`${name}: ${label}`}
            data-tooltip={name}
          >
            {(layout.labels || hasText) && <span className="cut">{caption}</span>}
          </Button>
        </Menu>
      ))}
      <Menu side="top" entries={more}>
        <Button icon={Ellipsis} label="More" />
      </Menu>
      <span className="grow" />
      {vimMode === "normal" && <span className="vim-mode">Normal</span>}
      <ContextUse composer={composer} />
      {info?.phase && (
        <Button
          className="stop"
          icon={CircleStop}
          label="Stop"
          tooltip={hint("Stop", "thread.stop")}
          onClick={() => workbench.commands.run("thread.stop")}
        />
      )}
      <Button
        className="send"
        icon={ArrowUp}
        label="Send"
        tooltip={hints}
        data-resting={isBlank(draft) || undefined}
        disabled={readOnly}
        onClick={onSend}
      />
    </div>
  );
}
