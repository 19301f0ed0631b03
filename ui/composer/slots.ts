import type { LucideIcon } from "lucide-react";
import type { ComponentType, ReactNode } from "react";
import type { PromptContext } from "../../machines/client/composer/prompt-context.ts";
import { defineSlot } from "../../machines/kit/slot.ts";
import type { Attachment } from "../../machines/protocol/prompt.ts";
import type { RegionView } from "../primitives/region.tsx";
import type { Workbench } from "../workbench.ts";

/** Views in the popover of every file's chip. Each checks the attachment's `mime`, and draws nothing for others. */
export const chipDetails = defineSlot<RegionView<{ attachment: Attachment; blob: Blob }>>("chipDetails");

/** How the chips that `addContext` made with this `kind` look. One whose kit is off still shows its text, and is sent. */
export interface ContextKind {
  readonly kind: string;
  readonly icon: LucideIcon;
  /** Drawn in the chip's popover, in place of the plain text, which it gets as its `children`. */
  readonly Detail?: ComponentType<{ context: PromptContext; children: ReactNode }>;
  /** Offers entries after `#`, and makes chips of pasted addresses. */
  readonly references?: ReferenceSource;
}
/** The slot for a kind of context chip's icon and detail view. */
export const contextKinds = defineSlot<ContextKind>("contextKinds");

/** Something that `#` or a pasted address refers to, such as an issue. The reference becomes a context chip. */
export interface ReferenceSource {
  /** The entries of the `#` menu. The `name` of the chosen one is the reference. */
  suggest(workbench: Workbench, cwd: string, query: string): Promise<Record<"name" | "description" | "note", string>[]>;
  takesPasted(text: string): boolean;
  /** `id` is the thread or draft. Without a result, the reference stays text. `placed` is called once its chip is there. */
  load(
    workbench: Workbench,
    id: string,
    reference: string,
  ): Promise<{ context: PromptContext; placed?: () => void } | undefined>;
}

export const referenceSourcesOf = (kinds: readonly ContextKind[]): ReferenceSource[] =>
  kinds.flatMap(({ references }) => references ?? []);
