import { homedir } from "node:os";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { clipboard, dialog, nativeTheme, shell } from "electron";
import { waitFor } from "xstate";
import type { Store } from "../../machines/client/store.ts";
import { appWindow, windowPage, type WindowState } from "../../machines/protocol/window.ts";
import { updateStateOf } from "../../machines/window/updates.ts";
import { Feed } from "../../transports/feed.ts";
import { serve, type Served } from "../../transports/served.ts";
import { isFolder } from "../system/folders.ts";
import { dismiss, notificationProblem, notify, setBadge } from "./attention.ts";
import type { Frame } from "./frame.ts";
import type { HostKeeper } from "./host-keeper.ts";
import { popUp } from "./native-menus.ts";
import type { quitActor } from "./quitting.ts";
import type { ReleaseNotes } from "./release-notes.ts";
import type { updatesActor } from "./updater.ts";

export interface WindowParts {
  readonly host: HostKeeper;
  readonly frame: Frame;
  readonly quit: ReturnType<typeof quitActor>;
  readonly updates: ReturnType<typeof updatesActor>;
  readonly notes: ReleaseNotes;
  readonly asked: Store<WindowState["quitQuestion"]>;
  /** It is on the invisible display. Notifications and the badge go over D-Bus, and so would reach the real one. */
  readonly unseen: boolean;
}

function feedOf({ host, frame, quit, updates, notes, asked }: WindowParts): Feed<WindowState, WindowState> {
  const state = (): WindowState => ({
    host: host.state,
    quitHint: quit.getSnapshot().hasTag("hint"),
    quitQuestion: asked.current,
    update: updateStateOf(updates.getSnapshot()),
    notes: notes.current,
    notificationProblem: notificationProblem.current,
    buttonsInset: frame.buttonsInset.current,
  });
  const feed = new Feed<WindowState, WindowState>(state);
  let published: WindowState | undefined;
  const changed = (): void => {
    const now = state();
    if (!isDeepStrictEqual(now, published)) feed.publish((published = now));
  };
  for (const source of [host.actor, quit, updates, notes, asked, notificationProblem, frame.buttonsInset])
    source.subscribe(changed);
  return feed;
}

/** What the page may ask of the system. */
export function serveWindow(parts: WindowParts): Served {
  const { host, frame, quit, updates, notes, unseen } = parts;
  return serve(
    appWindow.protocol,
    {
      copy: ({ text }) => clipboard.writeText(text),
      "paste-text": () => frame.window?.webContents.pasteAndMatchStyle(),
      menu: ({ rows, x, y }) => frame.window && popUp(frame.window, rows, x, y),
      async "pick-folder"({ title, beside }) {
        if (!frame.window) return undefined;
        const properties = ["openDirectory" as const, "createDirectory" as const];
        // Without this, Electron starts in Downloads each time.
        const defaultPath = beside && isFolder(dirname(beside)) ? dirname(beside) : homedir();
        return (await dialog.showOpenDialog(frame.window, { title, defaultPath, properties })).filePaths[0];
      },
      notify(notice) {
        if (unseen) return;
        notify(notice, frame.window, () => {
          frame.actor.send({ type: "show" });
          frame.page?.send(windowPage, "notice-clicked", notice);
        });
      },
      dismiss: ({ tag }) => dismiss(tag),
      badge: ({ count }) => (unseen ? undefined : setBadge(count, frame.window)),
      theme: ({ theme }) => void (nativeTheme.themeSource = theme),
      "start-host": () => host.actor.send({ type: "start" }),
      "show-log": () => shell.showItemInFolder(host.state.log),
      quit({ intent }) {
        if (intent !== "update" || updates.getSnapshot().matches("ready")) quit.send({ type: "requested", intent });
      },
      "answer-quit": ({ answer }) => quit.send({ type: "answered", answer }),
      async "check-updates"() {
        updates.send({ type: "check" });
        return updateStateOf(await waitFor(updates, (snapshot) => !snapshot.matches("checking")));
      },
      notes: ({ shown }) => (shown ? notes.show() : notes.dismiss()),
    },
    feedOf(parts),
  );
}
