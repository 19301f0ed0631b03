import { Plus } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { modelsOf } from "../../../machines/protocol/models.ts";
import { useWatched } from "../../hooks.ts";
import { useRuntimes } from "../../models/use-offerings.ts";
import { Button } from "../../primitives/button.tsx";
import { Callout } from "../../primitives/feedback.tsx";
import { Select } from "../../primitives/fields.tsx";
import { useWorkbench } from "../../workbench.ts";
import { SettingRow, SettingsSection, useSetting } from "../layout.tsx";
import { RuntimeDialog } from "./runtime-dialog.tsx";
import { MissingRuntimes, RuntimeRow } from "./runtime-rows.tsx";

export default function RuntimesPage(): ReactNode {
  const runtimes = useRuntimes();
  const setting = useSetting<string>("threads.defaultRuntime");
  const { overlay, host, peer } = useWorkbench();
  const {
    runtimes: listed,
    defaultRuntime: inForce = "pi",
    runtimeProblems: problems = [],
    runtimeKinds: kinds = [],
  } = useWatched(host) ?? {};
  // A program may have been installed or signed in to since the host last looked.
  useEffect(() => listed?.forEach(({ id }) => peer.send(modelsOf(id), "refresh", {})), [peer, listed]);
  const { shown = [], missing } = Object.groupBy(runtimes, ({ id, kind, catalog }) =>
    id === kind && id !== inForce && id !== "pi" && (!catalog || catalog.program?.state === "missing")
      ? "missing"
      : "shown",
  );
  const origin = setting.value === undefined && inForce !== "pi" ? "Set by TAU_RUNTIME_ADAPTER" : setting.origin;
  return (
    <>
      {problems.length > 0 && (
        <Callout level="warning" title="Your settings refer to an agent that is not available">
          {problems.map((text) => (
            <p key={text}>{text}</p>
          ))}
        </Callout>
      )}
      <SettingsSection
        title="Agents"
        about="Pi comes with Tau. The others run from your own installation, with your sign-in and settings."
      >
        <SettingRow
          id="threads.defaultRuntime"
          label="Default agent"
          about="New threads use this agent, unless you pick another before the first prompt."
          setting={{ ...setting, origin }}
        >
          <Select
            label="Default agent"
            value={inForce}
            options={Object.fromEntries(runtimes.map(({ id, label }) => [id, label]))}
            disabled={setting.locked}
            onChange={setting.set}
          />
        </SettingRow>
        {shown.map((runtime) => (
          <RuntimeRow key={runtime.id} runtime={runtime} />
        ))}
        {missing && <MissingRuntimes runtimes={missing} />}
        {kinds
          .filter(({ command }) => command === undefined)
          .map((kind) => (
            <Button needs="write" key={kind.id} icon={Plus} onClick={() => overlay.set(<RuntimeDialog kind={kind} />)}>
              Add an {kind.label}…
            </Button>
          ))}
      </SettingsSection>
    </>
  );
}
