import { releaseOf } from "../../machines/client/composer/prompt-settings.ts";
// What core's commands do to the thread on screen.
import { PREFERENCES } from "../../machines/client/device/preferences.ts";
import type { Detail } from "../../machines/client/transcript/rows.ts";
import type { Release } from "../../machines/protocol/prompt.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import { sendPrompt } from "../composer/sending.ts";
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

/** What the composer shows in place of the thread's own settings. Its access takes effect first. */
async function handOverChoices({ peer, drafts, views }: Workbench, thread: string): Promise<Release> {
  const draft = drafts.of(thread);
  const release = releaseOf(draft, views.view(thread));
  if (draft.access) await peer.ask(threadAt(thread), "set-access", { access: draft.access });
  return release;
}

/** Continues an unfinished turn and releases the held prompts, with the settings that the composer shows. */
export async function resume(workbench: Workbench, thread: string, how: "resume" | "go-on" = "resume"): Promise<void> {
  await workbench.peer.ask(threadAt(thread), how, await handOverChoices(workbench, thread));
}

export async function sendNow(workbench: Workbench, thread: string, prompt: string): Promise<void> {
  const isHeld = workbench.views.view(thread)?.queue.find(({ id }) => id === prompt)?.state === "held";
  const choices = isHeld ? await handOverChoices(workbench, thread) : {};
  await workbench.peer.ask(threadAt(thread), "send-now", { prompt, ...choices });
}

export async function sendOldest(workbench: Workbench): Promise<void> {
  const { id } = workbench.route.current;
  const oldest = workbench.views.view(id)?.queue.find(({ state }) => state !== "sent");
  if (oldest) await sendNow(workbench, id, oldest.id);
}

export function compact(workbench: Workbench): void {
  sendPrompt(workbench, workbench.route.current.id, { text: "/compact" });
}
