import { useEffect, useEffectEvent } from "react";
import { modelsOf } from "../../machines/protocol/models.ts";
import { threads } from "../../machines/protocol/threads.ts";
import { lockOf } from "../access.ts";
import { useWorkbench } from "../workbench.ts";
import type { ComposerState } from "./state.ts";

/** Has the host prepare for the prompt that is being written: current models, and a process to run it. */
export function useReadyRuntime({ id, runtime, draft }: ComposerState): void {
  const workbench = useWorkbench();
  useEffect(() => {
    // The user may have been in a terminal, signing in.
    const refreshModels = (): void => workbench.peer.send(modelsOf(runtime), "refresh", {});
    refreshModels();
    addEventListener("focus", refreshModels);
    return () => removeEventListener("focus", refreshModels);
  }, [workbench, runtime]);

  const hasText = draft.text !== "";
  const announce = useEffectEvent((typed: boolean): void => {
    if (!lockOf(workbench)) workbench.peer.send(threads, "composing", { id, runtime, typed });
  });
  useEffect(() => {
    // The user may have continued the thread in the agent's own CLI.
    const shown = (): void => announce(false);
    shown();
    addEventListener("focus", shown);
    return () => removeEventListener("focus", shown);
  }, [id, runtime]);
  useEffect(() => {
    if (hasText) announce(true);
  }, [hasText]);
}
