// Core's own contributions. They arrive through the same slots as a kit's, and are there in safe mode too.
import { Route } from "lucide-react";
import type { Contribution } from "../../machines/kit/slot.ts";
import { threadLevel } from "../palette/levels.ts";
import { paletteSources } from "../palette/slots.ts";
import { deferred } from "../primitives/deferred.tsx";
import { CORE_PAGES } from "../settings/pages.ts";
import { connectionSections, settingsPages } from "../settings/slots.ts";
import { commands, composerControls, draftActions, fileOpener, threadActions, userKeymap } from "../slots.ts";
import { CORE_THREAD_ACTIONS } from "../threads/actions.tsx";
import { AddedFolderPills } from "../threads/folder-choice.tsx";
import { CORE_COMMANDS } from "./commands.tsx";
import { ProjectPill } from "./welcome.tsx";

export const CORE: readonly Contribution[] = [
  ...CORE_COMMANDS.map((command) => commands.of(command)),
  ...CORE_THREAD_ACTIONS.map((action) => threadActions.of(action)),
  draftActions.of({ id: "project", View: ProjectPill }),
  draftActions.of({ id: "added-folders", View: AddedFolderPills }),
  ...CORE_PAGES.map((page) => settingsPages.of(page)),
  connectionSections.of({ id: "Service", View: deferred(() => import("../settings/pages/service.tsx")) }),
  paletteSources.of(threadLevel("Threads", "titles")),
  paletteSources.of(threadLevel("In threads", "messages")),
  fileOpener.of(({ stage }, file) => stage.openFile(file)),
  userKeymap.of({
    read: ({ config }) => config.host.get("keybindings"),
    subscribe: ({ config }, listener) => config.host.subscribe(listener),
    save: ({ config }, command, entry) => config.host.write("host", { key: "keybindings", entry: command }, entry),
  }),
  composerControls.of({
    id: "mode",
    placement: "row",
    describe({ drafts }, { id, catalog, mode, modeIsUnknown }) {
      if (!catalog?.modes.length && mode === "default") return undefined;
      const modes = [{ id: "default", label: "Default" }, ...(catalog?.modes ?? [])];
      const entries = modes.map((offered) => ({
        label: offered.label,
        checked: offered.id === mode && !modeIsUnknown,
        run: () => drafts.change(id, { mode: offered.id }),
      }));
      const label = entries.find(({ checked }) => checked)?.label ?? (modeIsUnknown ? "Loading" : mode);
      return { name: "Mode", label, caption: `Mode: ${label}`, icon: Route, entries, inForce: mode !== "default" };
    },
  }),
];
