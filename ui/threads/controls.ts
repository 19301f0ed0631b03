// What core's commands do to the thread on screen.
import { PREFERENCES } from "../../machines/client/preferences.ts";
import { choicesOf } from "../../machines/client/prompt-settings.ts";
import type { Detail } from "../../machines/client/transcript-rows.ts";
import type { Choices } from "../../machines/protocol/prompt.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import { sendPrompt } from "../composer/sending.ts";
import { requireLink } from "../link.ts";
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

export function stop(workbench: Workbench): Promise<void> {
  requireLink(workbench, "nothing can be stopped from here");
  return workbench.peer.ask(threadAt(workbench.route.current.id), "stop", {});
}

/** What the composer shows in place of the thread's own settings. Its access takes effect first. */
async function handOverChoices(workbench: Workbench, thread: string): Promise<Choices> {
  requireLink(workbench, "the thread cannot go on from here");
  const draft = workbench.drafts.of(thread);
  if (draft.access) await workbench.peer.ask(threadAt(thread), "set-access", { access: draft.access });
  return choicesOf(draft);
}

/** Continues an unfinished turn and releases the held prompts, with the settings that the composer shows. */
export async function resume(workbench: Workbench, thread: string, how: "resume" | "go-on" = "resume"): Promise<void> {
  await workbench.peer.ask(threadAt(thread), how, await handOverChoices(workbench, thread));
}

export async function sendNow(workbench: Workbench, thread: string, prompt: string): Promise<void> {
  requireLink(workbench, "the queue cannot be changed from here");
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
