import type { ReactNode } from "react";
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

/** A runtime's state, with a link to its card. */
export function RuntimeRow({ runtime }: { runtime: RuntimeEntry }): ReactNode {
  const workbench = useWorkbench();
  const { id, label } = runtime;
  return (
    <SettingRow needs="read" id={id} label={label} icon={<RuntimeMark runtime={id} />} about={summaryOf(runtime)}>
      <Button onClick={() => workbench.navigation.openRuntimeCard(id)}>
        {stateOfRuntime(runtime).ready ? "Manage…" : "Set up…"}
      </Button>
    </SettingRow>
  );
}

/** The agents that are not installed share one row, so that they do not push the providers out of sight. */
export function MissingRuntimes({ runtimes }: { runtimes: readonly RuntimeEntry[] }): ReactNode {
  const { navigation } = useWorkbench();
  return (
    <div className="setting-row hstack" role="group" aria-label="More agents">
      <div className="setting-text">
        <div className="setting-name hstack">
          <span>More agents</span>
        </div>
        <p className="quiet">Tau has not found these on this computer. Choose one to set it up.</p>
      </div>
      <div className="missing-agents">
        {runtimes.map(({ id, label }) => (
          <Button key={id} aria-label={`Set up ${label}`} onClick={() => navigation.openRuntimeCard(id)}>
            <RuntimeMark runtime={id} />
            {label}
          </Button>
        ))}
      </div>
    </div>
  );
}
