import { modelsOf, threads } from "tau/kit";
import { Draft, format, ranked, Store, type Workbench } from "tau/kit/view";
import { modelRows } from "tau/kit/widgets";
import type { ComposerState, PaletteRow } from "../common/api.ts";
import { goalIn } from "../goals/api.ts";
import { DEFAULT_LIMITS } from "../triggers/protocol.ts";
import { isRunning, KIT, type Race, races, raceStart } from "./protocol.ts";
import { keys, roster } from "./roster.ts";

export const starting = new Store(false);

/** Where this device keeps the check that was last typed for a project. */
export const checkKey = (cwd: string): string => `${KIT}.check.${cwd}`;

export function openBoard({ stage }: Workbench, race: string): void {
  stage.openTab({ kind: "extension", tabKind: "race", params: { race }, title: "Race" });
  stage.send({ type: "maximize" });
}

/** Every entrant runs with the composer's mode and thinking level, so one that lacks either is named before the start. */
async function checkSettings(
  { peer }: Workbench,
  entry: Pick<Race["entrants"][number], "runtime" | "model" | "label">,
  mode: string,
  thinking?: string,
): Promise<void> {
  const { modes, models, defaultModel } = await peer.ask(modelsOf(entry.runtime), "refresh", {});
  if (mode !== "default" && !modes.some(({ id }) => id === mode))
    throw new Error(`${entry.label} has no ${mode} mode. Take it out of the race, or choose the default mode.`);
  const levels = models.find(({ key }) => key === (entry.model ?? defaultModel))?.thinkingLevels ?? [];
  if (thinking !== undefined && levels.length > 0 && !levels.includes(thinking))
    throw new Error(`${entry.label} has no thinking level ${thinking}. Take it out of the race, or choose another.`);
}

/** The draft stays until the host has stored the race. */
export async function startRace(workbench: Workbench, composer: ComposerState): Promise<void> {
  const { id, draft, cwd = "", mode } = composer;
  const { peer, drafts, platform, route, storage } = workbench;
  const entries = roster.current.of(id);
  if (entries.length < 2) throw new Error("A race needs a second model. Add one, or remove this one to send as usual.");
  const { text, access, attachments, shell } = Draft.contentOf(draft);
  if (draft.fresh?.addedFolders?.length)
    throw new Error("A race runs in one repository. Remove the added folders first.");
  if (shell) throw new Error("A shell command cannot race.");
  const { thinking } = draft;
  if (mode !== "default" || thinking !== undefined)
    await workbench.asOneCommand(async () => {
      for (const entry of entries) await checkSettings(workbench, entry, mode, thinking);
    });
  const { base, branch, remote } = draft.fresh?.ownFolder?.choice ?? {};
  const goal = goalIn(draft.kitOptions);
  const usualRounds = workbench.config.of(cwd).get("kitSettings")?.["tau.goals/rounds"] ?? DEFAULT_LIMITS.rounds;
  const { success, data, error } = raceStart.safeParse({
    id: crypto.randomUUID(),
    cwd,
    // Entrants cannot share a request's branch, so each starts its own from it.
    base: branch && remote ? `${remote}/${branch}` : base,
    check: goal?.check ?? storage.get(checkKey(cwd)) ?? undefined,
    rounds: goal && (goal.rounds ?? usualRounds),
    entries,
    machine: roster.current.stored.current.machine,
    prompt: { text, access, attachments, thinking, mode: mode === "default" ? undefined : mode },
  });
  if (!success) throw new Error(`The race did not start: ${error.issues[0]?.message}.`);
  if (starting.current) return;
  starting.set(true);
  try {
    const thread = await workbench.asOneCommand(async () => {
      await platform.files.upload(attachments);
      return peer.ask(races, "start", data);
    });
    const isOnScreen = route.current.id === id;
    if (isOnScreen) {
      roster.current.set([]);
      if (thread !== undefined) workbench.navigation.openThread(thread);
      openBoard(workbench, data.id);
    }
    // With no thread here, the board stays beside the emptied draft.
    const emptied = route.current.id === id ? { ...draft, text: "", attachments: [] } : undefined;
    if (drafts.of(id).text === draft.text) drafts.put(id, emptied);
  } finally {
    starting.set(false);
  }
}

export async function entrantRows(workbench: Workbench, query: string): Promise<PaletteRow[]> {
  const rows = await modelRows(workbench, query, roster.current.toggle);
  return rows.filter(({ id }) => !keys.current.includes(id)).map((row) => ({ ...row, current: false }));
}

export async function raceRows(workbench: Workbench, query: string): Promise<PaletteRow[]> {
  const rows = (await workbench.peer.ask(races, "list", {})).map(({ id, title, at, entrants }) => ({
    id,
    label: title,
    detail: entrants.map(({ label }) => label).join(", "),
    note: entrants.some(isRunning) ? "Running" : format.when(at),
    async run(): Promise<void> {
      const [first] = await workbench.peer.ask(threads, "rows", { ids: entrants.map(({ thread }) => thread) });
      if (first) workbench.navigation.openThread(first.id);
      openBoard(workbench, id);
    },
  }));
  return ranked(rows, query);
}
