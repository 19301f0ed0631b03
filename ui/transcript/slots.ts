import type { LucideIcon } from "lucide-react";
import type { ToolWords } from "../../machines/client/transcript/work-labels.ts";
import { defineSlot } from "../../machines/kit/slot.ts";
import type { RegionView } from "../primitives/region.tsx";

export interface ToolLabel extends ToolWords {
  readonly tool: string;
  readonly icon?: LucideIcon;
}
/** The slot for the words in a tool's row, such as "Waited for sub-agents" in place of `agent_wait`. */
export const toolLabels = defineSlot(
  "toolLabels",
  (labels: readonly ToolLabel[]) => new Map(labels.map((label) => [label.tool, label])),
);

/** The slot for views at the end of a finished turn that may have changed files. `at` is a time within that turn. */
export const turnFooters = defineSlot<RegionView<{ thread: string; at: number }>>("turnFooters");
