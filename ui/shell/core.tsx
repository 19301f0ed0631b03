// Core's own contributions. They arrive through the same slots as a kit's, and are there in safe mode too.
import { Route } from "lucide-react";
import { lazy } from "react";
import { PREFERENCES } from "../../machines/client/preferences.ts";
import type { Detail } from "../../machines/client/transcript-rows.ts";
import type { Contribution } from "../../machines/kit/slot.ts";
import { threadAt, type ThreadInfo } from "../../machines/protocol/thread.ts";
import { MODEL_BUTTON_ID } from "../composer/field.ts";
import { toast } from "../primitives/toasts.tsx";
import { type Command, commands, composerControls, draftActions, fileOpener, threadActions } from "../slots.ts";
import { CORE_THREAD_ACTIONS } from "../threads/actions.tsx";
import { newThread } from "../threads/projects.tsx";
import type { Workbench } from "../workbench.ts";
import { ProjectPill } from "./welcome.tsx";

const HistoryPicker = lazy(() => import("../composer/history-picker.tsx"));
const ModelPicker = lazy(() => import("../composer/model-picker.tsx"));
const SearchDialog = lazy(() => import("../threads/search-dialog.tsx"));
const TrashDialog = lazy(() => import("../threads/trash-dialog.tsx"));

function infoOnScreen({ views, route }: Workbench): ThreadInfo | undefined {
  return views.view(route.current.id)?.info;
}

function cycleDetail({ detailOverride, route, preferences }: Workbench): void {
  const thread = route.current.id;
  const { options } = PREFERENCES.transcriptDetail;
  const levels = Object.keys(options) as Detail[];
  const now =
    detailOverride.current?.thread === thread ? detailOverride.current.detail : preferences.transcriptDetail.current;
  detailOverride.set({ thread, detail: levels[levels.indexOf(now) + 1] ?? "focused" });
}

function pickModel({ overlay, route }: Workbench): void {
  const button = document.getElementById(MODEL_BUTTON_ID);
  // A folded composer hides the button.
  const anchor = button?.checkVisibility() ? button : button?.closest(".composer");
  if (anchor) overlay.set(<ModelPicker anchor={anchor} id={route.current.id} current={button?.dataset.model} />);
}

function findInThread({ finding }: Workbench): void {
  finding.set(true);
  document.querySelector<HTMLInputElement>("#find-field")?.select();
}

// A browser keeps mod+n and mod+shift+t for itself, so each has another chord, which comes first.
const COMMANDS: readonly Command[] = [
  { id: "thread.new", title: "New thread", keys: ["mod+shift+o", "mod+n"], run: newThread },
  {
    id: "threads.search",
    title: "Search",
    keys: ["mod+k", "mod+shift+f"],
    run: ({ overlay }) => overlay.set(<SearchDialog />),
  },
  { id: "threads.trash", title: "Trash", run: ({ overlay }) => overlay.set(<TrashDialog />) },
  {
    id: "sidebar.toggle",
    title: "Toggle the sidebar",
    keys: ["mod+b"],
    run: ({ sidebarOpen }) => sidebarOpen.set(!sidebarOpen.current),
  },
  { id: "composer.model", title: "Set the model", keys: ["mod+shift+m"], run: pickModel },
  {
    id: "composer.history",
    title: "Earlier prompts…",
    keys: ["alt+r"],
    run: ({ overlay, route }) => overlay.set(<HistoryPicker id={route.current.id} />),
  },
  { id: "transcript.detail", title: "Next level of detail", keys: ["alt+shift+t", "mod+shift+t"], run: cycleDetail },
  {
    id: "transcript.find",
    title: "Find in thread",
    keys: ["mod+f"],
    available: (workbench) => infoOnScreen(workbench) !== undefined,
    run: findInThread,
  },
  {
    id: "thread.stop",
    title: "Stop the run",
    keys: ["escape"],
    available: (workbench) => infoOnScreen(workbench)?.phase !== undefined,
    run({ peer, route, connection }) {
      // Asked while the host is away, it would stop whichever turn runs when it is back.
      if (!connection.getSnapshot().matches({ linked: "online" }))
        throw new Error("The host is away, so nothing can be stopped from here.");
      return peer.ask(threadAt(route.current.id), "stop", {});
    },
  },
  {
    id: "thread.compact",
    title: "Compact context",
    available: (workbench) => infoOnScreen(workbench) !== undefined,
    run: ({ outbox, route }) =>
      outbox.send({
        type: "add",
        prompt: { id: crypto.randomUUID(), thread: route.current.id, at: Date.now(), content: { text: "/compact" } },
      }),
  },
];

export const CORE: readonly Contribution[] = [
  ...COMMANDS.map((command) => commands.of(command)),
  ...CORE_THREAD_ACTIONS.map((action) => threadActions.of(action)),
  draftActions.of({ id: "project", View: ProjectPill }),
  // Until a kit can show files, the next best thing is the path.
  fileOpener.of(async ({ platform }, { cwd, path, line }) => {
    const full = `${/^[~/]/.test(path) ? "" : `${cwd}/`}${path}${line ? `:${line}` : ""}`;
    await platform.copy(full);
    toast(`Copied ${full}`);
  }),
  composerControls.of({
    id: "mode",
    placement: "row",
    describe({ drafts }, { id, catalog, mode }) {
      if (!catalog?.modes.length && mode === "default") return undefined;
      const modes = [{ id: "default", label: "Default" }, ...(catalog?.modes ?? [])];
      const entries = modes.map((offered) => ({
        label: offered.label,
        checked: offered.id === mode,
        run: () => drafts.change(id, { mode: offered.id }),
      }));
      return { name: "Mode", label: entries.find(({ checked }) => checked)?.label ?? mode, icon: Route, entries };
    },
  }),
];
