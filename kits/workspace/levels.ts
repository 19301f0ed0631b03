import { ranked, type Workbench } from "tau/kit/view";
import type { PaletteRow } from "../common/api.ts";
import { workspace } from "./protocol.ts";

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
