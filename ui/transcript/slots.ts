import { defineSlot } from "../../machines/kit/slot.ts";
import type { RegionView } from "../primitives/region.tsx";

/** The slot for views at the end of a finished turn that may have changed files. `at` is a time within that turn. */
export const turnFooters = defineSlot<RegionView<{ thread: string; at: number }>>("turnFooters");
