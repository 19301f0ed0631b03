import { ExternalLink, Globe, Play, RotateCw, ScrollText, Square, X } from "lucide-react";
import { commands, openPanel, ranked, useLoaded, useWorkRevision, type Workbench } from "tau/kit/view";
import { type MenuEntry, type PaletteRow, useKitSettings } from "../common/api.ts";
import { openAddress, openInBrowser } from "./api.ts";
import { isLive, type ProcessInfo, type Script, servers } from "./protocol.ts";
import { PANEL, shared } from "./state.ts";

export type Action = Extract<MenuEntry, { label: string }> &
  Required<Pick<Extract<MenuEntry, { label: string }>, "icon" | "run">>;

/** Reads the scripts again when the settings or the folder's files may have changed. */
export function useScripts(thread: string, cwd: string): { scripts: Script[]; problems: string[]; loading: boolean } {
  const revision = JSON.stringify([useWorkRevision(thread), useKitSettings(cwd)]);
  const { value, error, loading } = useLoaded(servers, "scripts", { cwd }, revision);
  return { scripts: value?.scripts ?? [], problems: error ? [error] : (value?.problems ?? []), loading };
}

export function showLog(workbench: Workbench, id?: string): void {
  shared.current.chosen.set(id);
  openPanel(workbench, PANEL);
}

export function startServer({ peer, route }: Workbench, cwd: string, name: string, restart = false): Promise<string> {
  return peer.ask(servers, "start", { cwd, name, thread: route.current.id, restart });
}

/** A script that is no server runs in a terminal, where it can ask questions. */
export async function runScript(
  workbench: Workbench,
  cwd: string,
  { name, command, isServer }: Script,
): Promise<unknown> {
  const inTerminal = workbench.registry.read(commands).findLast(({ id }) => id === "terminal.run")?.run;
  if (!isServer && inTerminal) return inTerminal(workbench, command);
  const thread = workbench.route.current.id;
  const id = await startServer(workbench, cwd, name);
  if (!isServer) return showLog(workbench, id);
  shared.current.chosen.set(id);
  // One that ends at once, as `docker compose up -d` does, would otherwise leave no sign of having run.
  const { ending } = await workbench.peer.ask(servers, "await-start", { id });
  return ending !== undefined && workbench.route.current.id === thread && showLog(workbench, id);
}

export function actionsFor(workbench: Workbench, info: ProcessInfo): Action[] {
  const { id, kind, cwd, name, url } = info;
  const { peer } = workbench;
  const isServer = kind === "server";
  const actions: (Action | false)[] = isLive(info)
    ? [
        url !== undefined && { label: "Preview", icon: Globe, run: () => openAddress(workbench, url) },
        url !== undefined && { label: "Open in the browser", icon: ExternalLink, run: () => openInBrowser(url) },
        isServer && { label: "Restart", icon: RotateCw, run: () => startServer(workbench, cwd, name, true) },
        { label: "Stop", icon: Square, run: () => peer.ask(servers, "stop", { id }) },
      ]
    : [
        isServer && { label: "Run", icon: Play, run: () => startServer(workbench, cwd, name) },
        { label: "Dismiss", icon: X, run: () => peer.ask(servers, "dismiss", { id }) },
      ];
  return actions.filter((action) => action !== false);
}

export function menuFor(workbench: Workbench, info: ProcessInfo): MenuEntry[] {
  const label = info.kind === "server" ? "Show the log" : "Show the details";
  return [...actionsFor(workbench, info), { label, icon: ScrollText, run: () => showLog(workbench, info.id) }];
}

export function editScripts({ composers, settingsRoute }: Workbench): void {
  const { cwd, info } = composers.onScreen;
  settingsRoute.set({ page: "workspace", project: info?.project ?? cwd });
}

export async function scriptRows(workbench: Workbench, query: string): Promise<PaletteRow[]> {
  const { cwd = "" } = workbench.composers.onScreen;
  const rows = (await workbench.peer.ask(servers, "scripts", { cwd })).scripts.map((script) => ({
    id: `script ${script.name}`,
    label: script.name,
    detail: script.body ?? script.command,
    run: () => runScript(workbench, cwd, script),
  }));
  return ranked(
    [...rows, { id: "edit", label: "Edit scripts…", inSettings: true, run: () => editScripts(workbench) }],
    query,
  );
}
