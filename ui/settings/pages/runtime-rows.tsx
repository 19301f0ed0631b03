import { type ReactNode, useEffect } from "react";
import { modelsOf } from "../../../machines/protocol/models.ts";
import { capitalized } from "../../format.ts";
import { RuntimeMark } from "../../models/marks.tsx";
import { type RuntimeEntry, stateOfRuntime } from "../../models/use-offerings.ts";
import { Button } from "../../primitives/button.tsx";
import { useWorkbench } from "../../workbench.ts";
import { SettingRow } from "../layout.tsx";

export function summaryOf(runtime: RuntimeEntry): string {
  const { version, account } = runtime.catalog?.program ?? {};
  return [capitalized(stateOfRuntime(runtime).text), version && `version ${version}`, account]
    .filter(Boolean)
    .join(" · ");
}

/** A runtime's state, with a link to its card. Showing it makes the host check the program again. */
export function RuntimeRow({ runtime }: { runtime: RuntimeEntry }): ReactNode {
  const workbench = useWorkbench();
  const { id, label } = runtime;
  useEffect(() => workbench.peer.send(modelsOf(id), "refresh", {}), [workbench, id]);
  return (
    <SettingRow needs="read" id={id} label={label} icon={<RuntimeMark runtime={id} />} about={summaryOf(runtime)}>
      <Button onClick={() => workbench.navigation.openRuntimeCard(id)}>
        {stateOfRuntime(runtime).ready ? "Manage…" : "Set up…"}
      </Button>
    </SettingRow>
  );
}
