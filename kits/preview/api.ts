import { defineSlot } from "tau/kit";
import { deferred } from "tau/kit/view";
import type { RegionView, StageOwner } from "../common/api.ts";

export interface PreviewPlace extends StageOwner {
  /** The address of the page that is open. */
  readonly url: string | undefined;
  /** Resolves with whether the address was accepted. The panel shows a refusal itself. */
  readonly open: (address: string) => Promise<boolean>;
}

/** Views between Preview's address bar and its page. */
export const abovePreview = defineSlot<RegionView<PreviewPlace>>("abovePreview");

/** A live picture that takes clicks and keys, and a tool call with its pictures. Both load on first use. */
export const LiveScreen = deferred(() => import("./live-screen.tsx"));
export const Step = deferred(() => import("./step.tsx"));
