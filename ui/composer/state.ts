import { type Draft, isBlank } from "../../machines/client/composer/drafts.ts";
import {
  carriedSettings,
  latestSettings,
  type PromptSettings,
} from "../../machines/client/composer/prompt-settings.ts";
import type { ThreadWatch } from "../../machines/client/link/thread-views.ts";
import { catalogIn, PI } from "../../machines/client/models/catalogs.ts";
import { type Outgoing, startOf } from "../../machines/client/outbox/outbox.ts";
import { accessDefaultsIn, defaultAccess } from "../../machines/protocol/default-access.ts";
import type { HostInfo } from "../../machines/protocol/host.ts";
import type { Catalog, Model } from "../../machines/protocol/models.ts";
import { type AccessLevel, DEFAULT_MODE } from "../../machines/protocol/prompt.ts";
import type { Question } from "../../machines/protocol/question.ts";
import { type Levels, resolveSetting } from "../../machines/protocol/settings.ts";
import type { ThreadInfo, ThreadView } from "../../machines/protocol/thread.ts";
import { useStore, useWatched } from "../hooks.ts";
import { useWorkbench, type Workbench } from "../workbench.ts";

/** A composer's thread or draft, and the settings that its next prompt will run with. */
export interface ComposerState {
  readonly id: string;
  readonly draft: Draft;
  /** Absent for a thread that does not exist yet. */
  readonly info?: ThreadInfo;
  readonly cwd?: string;
  readonly question?: Question;
  readonly runtime: string;
  readonly catalog?: Catalog;
  readonly modelKey?: string;
  readonly model?: Model;
  readonly thinking?: string;
  readonly mode: string;
  readonly access: AccessLevel;
  /** The settings that a prompt carries, so that it runs with the values above. */
  readonly settings: PromptSettings;
  /** The thread has not been loaded, so its own model and mode are not known. */
  readonly loading: boolean;
  /** `mode` is only a placeholder. The next prompt will run in the thread's own mode, which is not known yet. */
  readonly modeIsUnknown: boolean;
  /** The draft was begun for the question, so its files go with the answer. */
  readonly isForQuestion: boolean;
  /** Sending the draft answers the question. Otherwise it is a prompt, and the answer is typed in the card. */
  readonly answering: boolean;
}

interface Sources extends Pick<ComposerState, "id" | "draft" | "info" | "question"> {
  readonly usual?: string;
  readonly queue?: ThreadView["queue"];
  readonly outgoing: readonly Outgoing[];
}

/** A draft shows its runtime, so it can fall back to Pi if the default runtime is unavailable. */
function usualIn({ runtimes, defaultRuntime }: HostInfo): string | undefined {
  return runtimes.find(({ id }) => id === defaultRuntime)?.id;
}

function runtimeOf({ id, info, draft, outgoing, usual = PI }: Sources): string {
  return info?.runtime ?? draft.runtime ?? startOf(outgoing, id)?.runtime ?? usual;
}

function projectOf({ id, info, draft, outgoing }: Sources): string | undefined {
  return info?.cwd ?? draft.fresh?.cwd ?? startOf(outgoing, id)?.cwd;
}

/** The catalog knows the host's defaults. A trusted project may have others. */
function projectDefault(levels: Levels | undefined, key: string): string | undefined {
  const { value, origin } = levels ? resolveSetting(levels, { key }) : {};
  return origin === "project" ? (value as string) : undefined;
}

/** A draft is a prompt if it was begun before the question came, or while another answer is typed or pending. */
function roleOfDraft({ draft, question, outgoing }: Sources): Pick<ComposerState, "isForQuestion" | "answering"> {
  if (!question || !takesText(question)) return { isForQuestion: false, answering: false };
  const card = draft.edited?.question === question.id ? draft.edited : undefined;
  const isAnswered = outgoing.some(({ answer, refusal }) => answer?.question === question.id && refusal === undefined);
  const isForQuestion = !isAnswered && !card?.typed && (isBlank(draft) || draft.answerTo === question.id);
  const isRewritten = question.kind === "editor" && card !== undefined && card.text !== (question.text ?? "");
  return { isForQuestion, answering: isForQuestion && !isRewritten };
}

function stateOf(sources: Sources, catalog: Catalog | undefined, levels: Levels | undefined): ComposerState {
  const { id, draft, info, question, outgoing } = sources;
  const runtime = runtimeOf(sources);
  const own = runtime === PI ? levels : undefined;
  const loading = !info && !draft.fresh && !startOf(outgoing, id);
  const defaults = loading
    ? {}
    : {
        model: projectDefault(own, "pi.defaultModel") ?? catalog?.defaultModel,
        thinking: projectDefault(own, "pi.defaultThinkingLevel") ?? catalog?.defaultThinking,
        mode: DEFAULT_MODE,
      };
  const latest = latestSettings(sources);
  const { model: modelKey = defaults.model, thinking = defaults.thinking, mode = DEFAULT_MODE } = latest;
  return {
    id,
    draft,
    info,
    question,
    runtime,
    catalog,
    modelKey,
    thinking,
    mode,
    loading,
    modeIsUnknown: latest.mode === undefined && (loading || info !== undefined),
    access: latest.access ?? (levels ? defaultAccess(accessDefaultsIn(levels), runtime) : "default"),
    settings: carriedSettings(sources, defaults, catalog),
    ...roleOfDraft(sources),
    cwd: projectOf(sources),
    model: catalog?.models.find(({ key }) => key === modelKey),
  };
}

export function useComposerState(id: string, watch: ThreadWatch | undefined): ComposerState {
  const { drafts, outbox, catalogOf, config, host } = useWorkbench();
  const sources = {
    usual: useWatched(host, usualIn),
    id,
    draft: useStore(drafts, () => drafts.of(id)),
    info: useWatched(watch, (view) => view.info),
    queue: useWatched(watch, (view) => view.queue),
    question: useWatched(watch, (view) => view.questions[0]),
    outgoing: useStore(outbox).here.filter(({ thread }) => thread === id),
  };
  const catalog = useWatched(catalogOf(runtimeOf(sources)), (listed) => listed ?? undefined);
  return stateOf(sources, catalog, useStore(config.of(projectOf(sources))));
}

/** Returns the state of the composer of a thread or draft. */
export function composerOf({ drafts, views, outbox, catalogOf, config, host }: Workbench, id: string): ComposerState {
  const usual = host.current.status === "ready" ? usualIn(host.current.state) : undefined;
  const { info, queue, questions } = views.view(id) ?? {};
  const outgoing = outbox.current.here.filter(({ thread }) => thread === id);
  const sources = { id, usual, draft: drafts.of(id), info, queue, question: questions?.[0], outgoing };
  return stateOf(sources, catalogIn(catalogOf(runtimeOf(sources))), config.of(projectOf(sources)).current);
}

export function takesText(question: Question | undefined): boolean {
  return question?.kind === "input" || question?.kind === "editor" || question?.freeText === true;
}

/** The ids of the questions that have only just appeared. A second Enter must not give one of them an empty answer. */
export const unreadQuestions = new Set<string>();
