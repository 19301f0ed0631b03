import { commands, type Workbench } from "tau/kit/view";
import { isLoopbackName } from "../common/protocol.ts";

export function openInBrowser(url: string): void {
  window.open(url, "_blank", "noopener,noreferrer");
}

/** An address on the host opens in Preview, which reaches it from any device. Any other opens in the browser. */
export function openAddress(workbench: Workbench, url: string): unknown {
  const preview = workbench.registry.read(commands).findLast(({ id }) => id === "preview.show")?.run;
  return preview && isLoopbackName(new URL(url).hostname) ? preview(workbench, url) : openInBrowser(url);
}
