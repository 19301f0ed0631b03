// What core's commands do to the thread on screen.
import { PREFERENCES } from "../../machines/client/preferences.ts";
import type { Detail } from "../../machines/client/transcript-rows.ts";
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

export function stop({ peer, route, connection }: Workbench): Promise<void> {
  // Asked while the host is away, it would stop whichever turn runs when it is back.
  if (!connection.getSnapshot().matches({ linked: "online" }))
    throw new Error("The host is away, so nothing can be stopped from here.");
  return peer.ask(threadAt(route.current.id), "stop", {});
}

export async function sendOldest({ peer, views, route: { current } }: Workbench): Promise<void> {
  const oldest = views.view(current.id)?.queue.find(({ state }) => state !== "sent");
  if (oldest) await peer.ask(threadAt(current.id), "send-now", { prompt: oldest.id });
}

export function compact({ outbox, route }: Workbench): void {
  outbox.send({
    type: "add",
    prompt: { id: crypto.randomUUID(), thread: route.current.id, at: Date.now(), content: { text: "/compact" } },
  });
}
