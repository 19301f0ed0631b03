import { FileText } from "lucide-react";
import type { Workbench } from "tau/kit/view";
import type { PaletteRow } from "../common/api.ts";
import { files } from "./protocol.ts";

const asker = crypto.randomUUID();

export async function searchRows({ navigation, peer, stage }: Workbench, query: string): Promise<PaletteRow[]> {
  if (query === "") return [];
  const cwd = navigation.folderOnScreen ?? "";
  const { hits, more } = await peer.ask(files, "search", { cwd, query, asker });
  return hits.map(({ path, line, text }, at) => ({
    id: `${path}:${line}`,
    label: `${path}:${line}`,
    icon: <FileText />,
    detail: text,
    note: more && at === 0 ? `First ${hits.length} lines` : undefined,
    run: () => stage.openFile({ cwd, path, line }, { preview: false }),
  }));
}
