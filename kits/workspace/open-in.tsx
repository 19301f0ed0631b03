import { ExternalLink } from "lucide-react";
import type { ReactNode } from "react";
import { Button, Menu, useLoaded, useWorkbench } from "tau/kit/view";
import type { MenuEntry, StageOwner } from "../common/api.ts";
import { workspace } from "./protocol.ts";

export default function OpenIn({ cwd }: StageOwner): ReactNode {
  const { peer } = useWorkbench();
  const { value: editors = [] } = useLoaded(workspace, "editors", {});
  if (editors.length === 0) return null;
  const entries = (): MenuEntry[] =>
    editors.map((editor) => ({ label: editor, run: () => peer.ask(workspace, "open-in", { cwd, editor }) }));
  return (
    <Menu align="end" entries={entries}>
      <Button icon={ExternalLink} label="Open in an editor" />
    </Menu>
  );
}
