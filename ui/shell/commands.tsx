// Runtime Controls: the commands that reach core's own actions.
import {
  Brain,
  CircleStop,
  Cpu,
  GitFork,
  History,
  KeyRound,
  ListCollapse,
  Network,
  PanelLeft,
  PanelRight,
  RefreshCw,
  Search,
  Settings2,
  Shrink,
  SquarePen,
  SunMoon,
  TextSearch,
  Trash2,
} from "lucide-react";
import type { PreferenceKey } from "../../machines/client/device/preferences.ts";
import type { ThreadInfo } from "../../machines/protocol/thread.ts";
import { openModelPicker } from "../models/open.tsx";
import { choiceLevel, preferenceLevel, threadLevel } from "../palette/levels.ts";
import { deferred } from "../primitives/deferred.tsx";
import type { Command } from "../slots.ts";
import { STAGE_COMMANDS } from "../stage/commands.ts";
import { CORE_THREAD_ACTIONS } from "../threads/actions.tsx";
import { compact, cycleDetail, findInThread, sendOldest, stop } from "../threads/controls.ts";
import { newThread } from "../threads/projects.ts";
import type { Workbench } from "../workbench.ts";
import { reload } from "./reload.ts";

const HistoryPicker = deferred(() => import("../composer/history-picker.tsx"));
const TrashDialog = deferred(() => import("../threads/trash-dialog.tsx"));

function preferenceCommand(key: PreferenceKey, title: string): Omit<Command, "group"> {
  return { id: `preference.${key}`, needs: "read", title, inSettings: true, menu: preferenceLevel(key) };
}

const infoOnScreen = ({ views, route }: Workbench): ThreadInfo | undefined => views.view(route.current.id)?.info;
const hasThread = (workbench: Workbench): boolean => infoOnScreen(workbench) !== undefined;

const SLASHES: Record<string, string> = { tree: "tree", duplicate: "clone" };

const GROUPS: Record<string, readonly Omit<Command, "group">[]> = {
  Thread: [
    {
      id: "thread.new",
      title: "New thread",
      icon: SquarePen,
      keys: ["mod+n", "mod+shift+o"],
      slash: "new",
      run: (workbench) => newThread(workbench),
    },
    { id: "thread.newOn", title: "New thread with agent…", menu: choiceLevel("New thread with agent", "runtimes") },
    {
      id: "threads.search",
      needs: "read",
      title: "Search threads…",
      icon: Search,
      keys: ["mod+shift+f"],
      menu: threadLevel("Search threads", "search"),
    },
    {
      id: "thread.stop",
      title: "Stop the agent",
      icon: CircleStop,
      keys: ["escape"],
      when: "!stageFocus && !drawerFocus",
      available: (workbench) => infoOnScreen(workbench)?.phase !== undefined,
      run: stop,
    },
    {
      id: "thread.steerQueued",
      title: "Send the oldest queued message now",
      available: ({ views, route }) =>
        views.view(route.current.id)?.queue.some(({ state }) => state !== "sent") ?? false,
      run: sendOldest,
    },
    {
      id: "thread.compact",
      title: "Compact context",
      icon: Shrink,
      available: ({ views, route }) => views.view(route.current.id)?.info.capabilities.compact === true,
      run: compact,
    },
    {
      id: "thread.fork",
      title: "Fork from a prompt…",
      icon: GitFork,
      slash: "fork",
      available: (workbench) => infoOnScreen(workbench)?.capabilities.tree === true,
      menu: threadLevel("Fork from", "forkPoints"),
    },
    ...CORE_THREAD_ACTIONS.filter(({ available }) => !available).map(({ id, title, icon, needs, run }) => ({
      id: `thread.${id}`,
      title,
      icon,
      needs,
      slash: SLASHES[id],
      available: hasThread,
      run(workbench: Workbench) {
        const info = infoOnScreen(workbench);
        return info && run(workbench, info);
      },
    })),
    {
      id: "threads.trash",
      needs: "read",
      title: "Show the trash",
      icon: Trash2,
      run: ({ overlay }) => overlay.set(<TrashDialog />),
    },
  ],
  Model: [
    {
      id: "model.pick",
      title: "Open the model picker",
      keys: ["mod+shift+m"],
      slash: "model",
      run: (workbench) => openModelPicker(workbench),
    },
    { id: "model.set", title: "Set model…", icon: Cpu, menu: choiceLevel("Model", "models") },
    {
      id: "model.thinking",
      title: "Set thinking level…",
      icon: Brain,
      available: ({ composers }) => Boolean(composers.onScreen.model?.thinkingLevels.length),
      menu: choiceLevel("Thinking level", "thinkingLevels"),
    },
    {
      id: "model.providers",
      title: "Add a provider…",
      icon: KeyRound,
      slash: "login",
      inSettings: true,
      run: ({ navigation }) => navigation.openSettings("providers", "add"),
    },
  ],
  Transcript: [
    {
      id: "transcript.find",
      needs: "read",
      title: "Find in thread",
      icon: TextSearch,
      keys: ["mod+f"],
      when: "!stageFocus",
      available: hasThread,
      run: findInThread,
    },
    {
      id: "transcript.setDetail",
      needs: "read",
      title: "Set transcript detail…",
      icon: ListCollapse,
      menu: choiceLevel("Transcript detail", "details"),
    },
    {
      id: "transcript.detail",
      needs: "read",
      title: "Cycle transcript detail",
      keys: ["mod+shift+t", "alt+shift+t"],
      run: cycleDetail,
    },
  ],
  Composer: [
    {
      id: "composer.history",
      title: "Earlier prompts…",
      icon: History,
      keys: ["alt+r"],
      run: ({ overlay, route }) => overlay.set(<HistoryPicker id={route.current.id} />),
    },
    preferenceCommand("sendShortcut", "Send with…"),
    preferenceCommand("whileRunning", "Sending while the agent works…"),
    preferenceCommand("editingKeys", "Editing keys…"),
    preferenceCommand("composerFold", "Message box when scrolling up…"),
  ],
  "Side panel": [
    ...STAGE_COMMANDS.map((command) => ({ ...command, needs: "read" as const })),
    {
      id: "stage.thread",
      needs: "read",
      title: "Open a thread to the side…",
      icon: PanelRight,
      menu: threadLevel("Open to the side", "beside"),
    },
  ],
  Workbench: [
    {
      id: "palette.open",
      needs: "read",
      title: "Command palette",
      // Readline keys take Ctrl+K in the composer.
      keys: ["mod+k", "f1"],
      unlisted: true,
      inSettings: true,
      run: ({ commands }) => commands.openPalette(),
    },
    {
      id: "settings.toggle",
      needs: "read",
      title: "Settings",
      icon: Settings2,
      keys: ["mod+,"],
      slash: "settings",
      inSettings: true,
      run: ({ settingsRoute, navigation }) =>
        settingsRoute.current ? navigation.closeSettings() : navigation.openSettings(),
    },
    {
      id: "settings.close",
      needs: "read",
      title: "Close Settings",
      keys: ["escape"],
      when: "settingsOpen",
      unlisted: true,
      inSettings: true,
      run: ({ navigation }) => navigation.closeSettings(),
    },
    {
      id: "sidebar.toggle",
      needs: "read",
      title: "Show or hide the sidebar",
      icon: PanelLeft,
      keys: ["mod+b"],
      run: ({ form, navigation, sidebarOpen }) =>
        form.current === "phone" ? navigation.showList() : sidebarOpen.set(!sidebarOpen.current),
    },
    { ...preferenceCommand("theme", "Change theme…"), icon: SunMoon },
    {
      id: "workbench.reload",
      title: "Apply changes and reload",
      icon: RefreshCw,
      slash: "reload",
      inSettings: true,
      run: reload,
    },
    {
      id: "thread.inspect",
      needs: "owner",
      title: "Inspect this thread",
      icon: Network,
      inSettings: true,
      available: hasThread,
      run: ({ navigation, route }) => navigation.openSettings("inspector", `threads/${route.current.id}`),
    },
  ],
};

export const CORE_COMMANDS: readonly Command[] = Object.entries(GROUPS).flatMap(([group, members]) =>
  members.map((command) => ({ ...command, group })),
);
