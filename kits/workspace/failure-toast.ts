// Loaded on demand. The header imports api.ts, and the widgets are too large for the page's first load.
import type { Workbench } from "tau/kit/view";
import { Failure } from "tau/kit/widgets";

export function toastFailure(workbench: Workbench, reason: string): void {
  Failure.toast(workbench, "Something went wrong", reason);
}
