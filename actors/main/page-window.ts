// The parts of the page that only the desktop window has. A browser never loads this.
import { appWindow, windowPage } from "../../machines/protocol/window.ts";
import { KITS_ORIGIN } from "../../machines/window/boundary.ts";
import { pair } from "../../transports/pair.ts";
import { only } from "../../transports/served.ts";
import { DESKTOP_COMMANDS, DESKTOP_PAGE } from "../../ui/window/contributions.ts";
import { showProject } from "../../ui/window/desktop.ts";
import { followWindow } from "../../ui/window/follow.ts";
import { nativeMenu } from "../../ui/window/native-menu.ts";
import type { Platform, Workbench } from "../../ui/workbench.ts";
import { dialWindow } from "../browser/window-port.ts";

export function joinWindow(workbench: Workbench): void {
  // A page that shows a remote host uses that host's folders and settings.
  const showsRemoteHost = workbench.whereabouts.machine !== undefined;
  const clicks = new Map<string, () => void>();
  const peer = pair(dialWindow("window"), {
    directory: only(windowPage, {
      show({ request }) {
        if ("command" in request) workbench.commands.run(request.command);
        else showProject(workbench, request.project);
      },
      "notice-clicked": ({ tag }) => clicks.get(tag)?.(),
    }),
    failed: console.error,
    closed: () => {},
  });
  const desktop = { peer, state: peer.watch(appWindow) };
  const problem = (): string | undefined =>
    desktop.state.current.status === "ready" ? desktop.state.current.state.notificationProblem : undefined;
  Object.assign(workbench.platform, {
    desktop,
    kitsOrigin: KITS_ORIGIN,
    copy: (text) => peer.ask(appWindow, "copy", { text }),
    pickFolder: showsRemoteHost ? undefined : (title, beside) => peer.ask(appWindow, "pick-folder", { title, beside }),
    contextMenu: (entries, x, y) => nativeMenu(workbench, entries, x, y),
    attention: {
      permission: () => (problem() ? "denied" : "granted"),
      problem,
      askPermission: async () => {},
      notify({ title, body, tag, onClick }) {
        clicks.set(tag, onClick);
        peer.send(appWindow, "notify", { title, body, tag });
      },
      dismiss: (tag) => peer.send(appWindow, "dismiss", { tag }),
      setBadge: (count) => peer.send(appWindow, "badge", { count }),
    },
  } satisfies Partial<Platform>);
  workbench.registry.add("core/window", [...DESKTOP_COMMANDS, ...(showsRemoteHost ? [] : [DESKTOP_PAGE])]);
  followWindow(workbench, desktop);
}
