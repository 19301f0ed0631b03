// What core's commands do to the thread on screen.
import { PREFERENCES } from "../../machines/client/device/preferences.ts";
import type { Detail } from "../../machines/client/transcript/rows.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import type { Workbench } from "../workbench.ts";

export function cycleDetail({ detailOverride, route, preferences }: Workbench): void {
  const thread = route.current.id;
  const levels = Object.keys(PREFERENCES.transcriptDetail.options) as Detail[];
  const now =
    detailOverride.current?.thread === thread ? detailOverride.current.detail : preferences.transcriptDetail.current;
  detailOverride.set({ thread, detail: levels[levels.indexOf(now) + 1] ?? "focused" });
}

export function findInThread({ finding }: Workbench): void {
  finding.set(true);
  document.querySelector<HTMLInputElement>("#find-field")?.select();
}

export function stop({ peer, route }: Workbench): Promise<void> {
  return peer.ask(threadAt(route.current.id), "stop", {});
}

export async function sendOldest({ route, views, composers }: Workbench): Promise<void> {
  const { id } = route.current;
  const oldest = views.view(id)?.queue.find(({ state }) => state !== "sent");
  if (oldest) await composers.sendNow(id, oldest.id);
}

export function compact({ composers, route }: Workbench): void {
  composers.sendPrompt(route.current.id, { text: "/compact" });
}
