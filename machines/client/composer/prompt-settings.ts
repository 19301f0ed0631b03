// How a prompt's model, thinking level, mode and access get from the composer to its turn.
import type { Catalog } from "../../protocol/models.ts";
import {
  accessFor,
  type AccessLevel,
  type Choices,
  choicesOf,
  DEFAULT_MODE,
  type PromptContent,
  type Release,
  restricts,
  stricter,
} from "../../protocol/prompt.ts";
import type { ThreadView } from "../../protocol/thread.ts";
import type { Outgoing } from "../outbox/outbox.ts";

export type PromptSettings = Pick<PromptContent, "model" | "thinking" | "mode" | "access" | "maxAccess">;

export interface SettingsSources extends Partial<Pick<ThreadView, "info" | "queue">> {
  /** The thread's items in the outbox. */
  readonly outgoing: readonly Outgoing[];
  readonly draft: PromptSettings;
}

/** Unless the runtime reports it, a thread's mode is known only once the host has read its history to count usage. */
function modeOf({ mode, usage }: ThreadView["info"]): string | undefined {
  return mode ?? (usage && DEFAULT_MODE);
}

/** The settings for the next prompt: the thread's, overridden by each earlier prompt's and then by the draft's. */
export function latestSettings({ info, queue = [], outgoing, draft }: SettingsSources): PromptSettings {
  const cancelled = new Set(outgoing.flatMap((item) => (item.cancelled ? item.id : [])));
  const sources = [
    info && { ...info, mode: modeOf(info) },
    // The thread already has the running prompt's access, and the user may have changed it since.
    ...queue.flatMap((prompt) =>
      prompt.state === "held" || cancelled.has(prompt.id) ? [] : prompt.state === "sent" ? choicesOf(prompt) : prompt,
    ),
    ...outgoing.map(({ content }) => content),
    draft,
  ] as (PromptSettings | undefined)[];
  const latest = <Field extends keyof PromptSettings>(field: Field): PromptSettings[Field] =>
    sources.findLast((source) => source?.[field])?.[field];
  const access = sources.reduce<AccessLevel | undefined>(
    (before, source) => (source?.access || source?.maxAccess ? accessFor(source, before ?? "default") : before),
    undefined,
  );
  return { model: latest("model"), thinking: latest("thinking"), mode: latest("mode"), access };
}

/** What Resume and Send now send: the draft's choices, to apply to the prompts that are shown as held. */
export function releaseOf(draft: Choices, view: Pick<ThreadView, "queue"> | undefined): Release {
  return { ...choicesOf(draft), held: view?.queue.flatMap(({ id, state }) => (state === "held" ? id : [])) };
}

/**
 * A prompt carries every setting that the composer shows, so it keeps them even if earlier prompts are withdrawn or
 * overtaken. Values that the runtime does not list are left out. The thread's access is sent only as an upper limit,
 * since the user can lower it at any time.
 */
export function carriedSettings(sources: SettingsSources, defaults: Choices, catalog?: Catalog): PromptSettings {
  const { info } = sources;
  const chosen = latestSettings({ ...sources, info: undefined });
  const { model = info?.model ?? defaults.model, thinking = info?.thinking ?? defaults.thinking } = chosen;
  const listed = catalog?.models.find(({ key }) => key === model);
  const mode = info ? modeOf(info) : defaults.mode;
  const { access } = latestSettings(sources);
  const isLimit = info && restricts(access) && stricter(info.access, access) === access;
  return {
    model: chosen.model ?? listed?.key,
    thinking: chosen.thinking ?? listed?.thinkingLevels.find((level) => level === thinking),
    mode: chosen.mode ?? (catalog?.modes.length ? mode : undefined),
    access: sources.draft.access ?? (isLimit || access === info?.access ? undefined : access),
    maxAccess: isLimit ? access : undefined,
  };
}
