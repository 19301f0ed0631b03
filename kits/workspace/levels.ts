import { type PaletteRow, ranked, type Workbench } from "tau/kit/view";
import { runScript } from "./actions.tsx";
import { workspace } from "./protocol.ts";

export async function scripts(workbench: Workbench, query: string): Promise<PaletteRow[]> {
  const { cwd = "", info } = workbench.composers.onScreen;
  const rows = Object.entries(await workbench.peer.ask(workspace, "scripts", { cwd })).map(([label, command]) => ({
    id: `script ${label}`,
    label,
    detail: command,
    run: () => runScript(workbench, command),
  }));
  const edit = (): void => workbench.settingsRoute.set({ page: "workspace", project: info?.project ?? cwd });
  return ranked([...rows, { id: "edit", label: "Edit scripts…", inSettings: true, run: edit }], query);
}

export async function editors(
  { peer, platform, composers, navigation }: Workbench,
  query: string,
): Promise<PaletteRow[]> {
  const cwd = navigation.addedFolderOnScreen ?? composers.onScreen.cwd ?? "";
  const rows = (await peer.ask(workspace, "editors", {})).map((editor) => ({
    id: editor,
    label: editor,
    run: () => peer.ask(workspace, "open-in", { cwd, editor }),
  }));
  return ranked([...rows, { id: "copy", label: "Copy the folder's path", run: () => platform.copy(cwd) }], query);
}
