import { chipsIn } from "../../machines/client/composer/chips.ts";
import { attachedIn, contentOf, type Draft, isBlank } from "../../machines/client/composer/drafts.ts";
import { releaseOf } from "../../machines/client/composer/prompt-settings.ts";
import { takeBack } from "../../machines/client/composer/take-back.ts";
import { catalogIn } from "../../machines/client/models/catalogs.ts";
import { type Outgoing, startOf } from "../../machines/client/outbox/outbox.ts";
import { modelsOf } from "../../machines/protocol/models.ts";
import {
  type Attachment,
  DEFAULT_MODE,
  isImage,
  type PromptContent,
  promptContent,
  type Release,
  titleOf,
} from "../../machines/protocol/prompt.ts";
import type { Question } from "../../machines/protocol/question.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import { capitalized } from "../format.ts";
import { toast } from "../primitives/toasts.tsx";
import { composerGates } from "../slots.ts";
import type { Workbench } from "../workbench.ts";
import { attaching } from "./attachments.ts";
import { runsAtOnce } from "./commands.ts";
import { focusComposer } from "./field.ts";
import { remember } from "./history.ts";
import { moveToNewDraft } from "./move-to-new-draft.ts";
import { composerOf, type ComposerState, unreadQuestions } from "./state.ts";

/** Puts an answer into the outbox, in place of an earlier one to the same question. */
export function sendAnswer(
  { outbox, drafts }: Workbench,
  thread: string,
  answer: NonNullable<Outgoing["answer"]>,
  { text, attachments }: Pick<PromptContent, "text" | "attachments">,
): void {
  const content = { text: titleOf(text) || "(empty)", attachments };
  outbox.send({ type: "add", prompt: { id: crypto.randomUUID(), thread, at: Date.now(), content, answer } });
  drafts.change(thread, { edited: undefined });
}

function answerInText(workbench: Workbench, id: string, draft: Draft, { id: question, multiple }: Question): void {
  const { text, attachments } = contentOf(draft);
  const ticked = multiple && draft.edited?.question === question ? draft.edited.text : "";
  const value = [ticked, text].filter(Boolean).join("\n");
  workbench.drafts.change(id, { text: "", attachments: [], answerTo: undefined });
  sendAnswer(workbench, id, { question, value, typed: true }, { text: value, attachments });
}

function startFor({ host, outbox }: Workbench, { id, draft, runtime }: ComposerState): Outgoing["start"] {
  const { cwd, addedFolders, ownFolder } = draft.fresh ?? {};
  if (cwd === undefined) return startOf(outbox.current.prompts, id);
  // If the host's default is not known yet, the choice is left to the host.
  return { cwd, addedFolders, ownFolder, runtime: host.current.status === "ready" ? runtime : draft.runtime };
}

/** Returns a prompt that is queued, or still on this device, to the composer. */
export function returnToComposer(workbench: Workbench, thread: string, id: string): void {
  const item = workbench.outbox.current.here.find((unsent) => unsent.id === id);
  if (item && !item.start && workbench.views.isGone(thread)) return moveToNewDraft(workbench, item);
  takeBack(workbench, { thread, id, view: workbench.views.view(thread), edit: true });
  focusComposer();
}

/** Reads what a thread's composer shows, and sends with its settings. */
export class Composers {
  readonly #workbench: Workbench;

  constructor(workbench: Workbench) {
    this.#workbench = workbench;
  }

  /** Gives the composer the focus after the next frame, except on a touch screen. */
  readonly focus = focusComposer;

  /** The state of the composer that is on screen. */
  get onScreen(): ComposerState {
    return this.of(this.#workbench.route.current.id);
  }

  /** Returns the state of the composer of a thread or draft. */
  of(id: string): ComposerState {
    return composerOf(this.#workbench, id);
  }

  /** Sends a prompt that was not typed, with the settings that the thread's composer shows unless it names others. */
  sendPrompt(thread: string, given: PromptContent): string {
    const composer = this.of(thread);
    const { blocked } = composer.draft;
    const content = { ...composer.settings, ...(blocked && { blocked, background: true }), ...given };
    const prompt = {
      id: crypto.randomUUID(),
      thread,
      at: Date.now(),
      content,
      start: startFor(this.#workbench, composer),
    };
    this.#workbench.outbox.send({ type: "add", prompt });
    // The choices were sent with the prompt, and the composer now reads them from there.
    this.#workbench.drafts.change(thread, {
      model: undefined,
      thinking: undefined,
      mode: undefined,
      access: undefined,
      blocked: undefined,
    });
    return prompt.id;
  }

  /** Moves the draft into the outbox. If the draft is invalid, this throws and the draft stays. */
  async sendDraft(given: ComposerState, wantsToSteer: boolean): Promise<void> {
    const { drafts } = this.#workbench;
    const { id, info, question, model, answering } = given;
    // A file that was added before the send belongs to this prompt, even if it is still being scaled.
    if (attaching.has(id) && !(await attaching.get(id))) return;
    const draft = drafts.of(id);
    // An empty answer would throw away the text that an editor's card holds.
    const mayBeEmpty =
      answering && (question?.kind === "input" || question?.multiple) && !unreadQuestions.has(question.id);
    if (isBlank(draft) && !mayBeEmpty) return;
    // A chip that was copied from another draft, or from a sent one, has no attachment behind it.
    const orphan = chipsIn(draft.text).find(({ name }) => !draft.attachments.some((held) => held.name === name));
    if (orphan) throw new Error(`${orphan.name} is not attached to this draft. Remove its chip, or add it again.`);
    if (question && answering) return answerInText(this.#workbench, id, draft, question);

    const { text, attachments, shell } = contentOf(draft);
    const [first] = attachedIn(draft);
    if (shell && first) throw new Error(`A shell command cannot have attachments. Remove ${first.name}.`);
    const image = attachedIn(draft).find(isImage);
    if (image && model?.images === false)
      throw new Error(`${model.name} does not support images. Remove ${image.name}, or choose another model.`);
    if (draft.fresh && draft.fresh.cwd === undefined) throw new Error("Choose a project for this thread first.");
    const steer =
      info?.phase !== undefined &&
      info.capabilities.steer &&
      (wantsToSteer || (text.startsWith("/") && (await runsAtOnce(this.#workbench, info, text))));
    for (const gate of this.#workbench.registry.read(composerGates))
      if (!(await gate(this.#workbench, { ...given, draft }))) return;
    // The draft was sent or edited in the meantime.
    if (drafts.of(id).text !== draft.text) return;
    const content = Refusal.unlessValid(
      promptContent,
      { text, attachments, shell, steer: steer || undefined, kitOptions: draft.kitOptions },
      "prompt",
    );

    // The device's storage may have no room for a long text twice.
    drafts.change(id, { text: "", attachments: [] });
    const prompt = this.sendPrompt(id, content);
    drafts.sent(id);
    remember(this.#workbench, prompt, content.text);
  }

  /** Gives a draft the mode of the prompt or thread that it comes from. If its runtime has no such mode, says so. */
  async carryMode(id: string, mode: string | undefined): Promise<void> {
    const { drafts, peer, catalogOf } = this.#workbench;
    if (mode === undefined || mode === DEFAULT_MODE) return;
    drafts.change(id, { mode });
    const { runtime } = this.of(id);
    const { modes } = catalogIn(catalogOf(runtime)) ?? (await peer.ask(modelsOf(runtime), "refresh", {}));
    if (modes.some((offered) => offered.id === mode) || drafts.of(id).mode !== mode) return;
    drafts.change(id, { mode: undefined });
    toast(`This agent has no ${capitalized(mode)} mode, so the prompt would run in its default mode.`, {
      level: "warning",
      sticky: true,
    });
  }

  /** Reads a stored prompt's settings and images. `restoreChoices` gives those settings to the thread's draft. */
  async readPrompt(
    thread: string,
    entry: string,
  ): Promise<{ attachments?: Attachment[]; restoreChoices: () => Promise<void> }> {
    const { promptExtras, restoreChoices } = await import("../threads/prompt-extras.ts");
    const { attachments, ...ran } = await promptExtras(this.#workbench, thread, entry);
    return { attachments, restoreChoices: () => restoreChoices(this.#workbench, thread, ran) };
  }

  /** Continues an unfinished turn and releases the held prompts, with the settings that the composer shows. */
  async resume(thread: string, how: "resume" | "go-on" = "resume"): Promise<void> {
    await this.#workbench.peer.ask(threadAt(thread), how, await this.#handOverChoices(thread));
  }

  async sendNow(thread: string, prompt: string): Promise<void> {
    const isHeld = this.#workbench.views.view(thread)?.queue.find(({ id }) => id === prompt)?.state === "held";
    const choices = isHeld ? await this.#handOverChoices(thread) : {};
    await this.#workbench.peer.ask(threadAt(thread), "send-now", { prompt, ...choices });
  }

  /** Returns the composer's settings that differ from the thread's. Its access is applied first. */
  async #handOverChoices(thread: string): Promise<Release> {
    const { peer, drafts, views } = this.#workbench;
    const draft = drafts.of(thread);
    const release = releaseOf(draft, views.view(thread));
    if (draft.access) await peer.ask(threadAt(thread), "set-access", { access: draft.access });
    return release;
  }
}
