import type { ReactNode } from "react";
import { Store } from "../../machines/client/store.ts";
import { composerField } from "../composer/field.ts";
import { useComposerState } from "../composer/state.ts";
import { useSlot, useStore } from "../hooks.ts";
import { isTouchScreen } from "../primitives/touch.ts";
import { useThreadWatch } from "../threads/use-thread-watch.ts";
import { useWorkbench } from "../workbench.ts";
import { chooseModel } from "./choosing.ts";
import { ModelPicker } from "./picker.tsx";
import { modelSelection } from "./slots.ts";

const NO_KEYS = new Store<readonly string[]>([]);

/** The model picker for the next prompt of a thread or draft. */
export default function ComposerPicker({
  anchor,
  id,
  column,
}: {
  anchor: Element;
  id: string;
  column?: "thinking";
}): ReactNode {
  const workbench = useWorkbench();
  const { drafts, route } = workbench;
  const { draft, cwd, runtime, modelKey, thinking } = useComposerState(id, useThreadWatch(id));
  const set = useSlot(modelSelection);
  const keys = useStore(set?.keys ?? NO_KEYS);
  return (
    <ModelPicker
      anchor={anchor}
      side="top"
      column={column}
      project={cwd}
      runtime={runtime}
      model={modelKey}
      thinking={thinking}
      selection={set && draft.fresh && { keys, toggle: (offering) => set.toggle(offering) }}
      onRuntime={(other) => draft.fresh && drafts.bindTo(id, runtime, other)}
      onModel={(offering) => {
        chooseModel(workbench, id, offering);
        return route.current.id === id;
      }}
      onThinking={(level) => drafts.change(id, { thinking: level })}
      onChosen={() => isTouchScreen() || composerField()?.focus()}
    />
  );
}
