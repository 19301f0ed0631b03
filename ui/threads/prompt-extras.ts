import { catalogIn } from "../../machines/client/models/catalogs.ts";
import { modelsOf } from "../../machines/protocol/models.ts";
import { type Attachment, type Choices, DEFAULT_MODE } from "../../machines/protocol/prompt.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import { keepFile } from "../composer/attachments.ts";
import { toast } from "../primitives/toasts.tsx";
import { fetchImage } from "../transcript/blob-image.tsx";
import type { Workbench } from "../workbench.ts";

/** What a stored prompt has besides its text. */
export interface PromptExtras extends Choices {
  readonly attachments?: Attachment[];
}

/** Reads a stored prompt's settings, and makes its images attachments again, named after the labels in its text. */
export async function promptExtras(workbench: Workbench, thread: string, entry: string): Promise<PromptExtras> {
  const { peer } = workbench;
  const { prompt, ...ran } = (await peer.ask(threadAt(thread), "prompt-at", { entry })) ?? {};
  const labels = [...(prompt?.text ?? "").matchAll(/\[([^\]\n]{1,200}\.(?:png|jpe?g|gif|webp))\]/gi)];
  const kept = (prompt?.images ?? []).map(async (image, index) =>
    keepFile(workbench, labels[index]?.[1] ?? `Image ${index + 1}`, await fetchImage(peer, thread, image)),
  );
  return { attachments: await Promise.all(kept), ...ran };
}

async function restoreMode({ composers, drafts }: Workbench, thread: string, mode: string | undefined): Promise<void> {
  if (mode !== DEFAULT_MODE) return composers.carryMode(thread, mode);
  const shown = composers.of(thread);
  if (!shown.draft.mode && (shown.mode !== mode || !shown.info?.usage)) drafts.change(thread, { mode });
}

async function restoreModel(workbench: Workbench, thread: string, { model, thinking }: Choices): Promise<void> {
  const { drafts, peer, catalogOf } = workbench;
  const { runtime, draft } = workbench.composers.of(thread);
  if (model === undefined || (draft.model ?? model) !== model) return;
  const { models, defaultModel } = catalogIn(catalogOf(runtime)) ?? (await peer.ask(modelsOf(runtime), "refresh", {}));
  const warn = (text: string): void => toast(text, { level: "warning", sticky: true });
  const listed = models.find(({ key }) => key === model);
  if (!listed) {
    const other = models.find(({ key }) => key === defaultModel);
    drafts.change(thread, { model: other?.key });
    const instead = other ? `It would now run on ${other.name}.` : "Choose another model.";
    return warn(`This prompt ran on ${model}, which is not available any more. ${instead}`);
  }
  const level = draft.thinking ?? thinking ?? "off";
  const isOffered = listed.thinkingLevels.includes(level);
  drafts.change(thread, { model, thinking: isOffered ? (draft.thinking ?? thinking) : undefined });
  if (!isOffered && level === thinking && level !== "off")
    warn(`This prompt ran with the thinking level "${level}", which ${listed.name} does not offer any more.`);
}

/**
 * Gives a draft the model, thinking level and mode that its prompt ran with, and says which of them it cannot have.
 * What the user has chosen for the draft wins, as for a prompt that is taken back. A mode such as Plan always returns.
 */
export async function restoreChoices(workbench: Workbench, thread: string, ran: Choices): Promise<void> {
  await Promise.all([restoreMode(workbench, thread, ran.mode), restoreModel(workbench, thread, ran)]);
}
