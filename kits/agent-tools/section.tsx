import { Check, ChevronRight, CircleAlert, Minus, RefreshCw, Undo2 } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Button, Callout, format, Skeleton, useActor, useWatched, useWorkbench } from "tau/kit/view";
import { SettingRow, SettingsSection, Switch } from "tau/kit/widgets";
import { useKitSettings } from "../common/api.ts";
import { modelCatalog } from "../model-catalog/protocol.ts";
import { type Activity, agentTools, AUTOMATIC } from "./protocol.ts";
import { CommandLine, ToolRow } from "./tool-row.tsx";
import { headlineOf } from "./words.ts";

const ICONS = { done: Check, unchanged: Minus, failed: CircleAlert, restored: Undo2 };

function Entry({ entry }: { entry: Activity }): ReactNode {
  const { at, outcome, automatic, commands, output, left } = entry;
  const Icon = ICONS[outcome];
  return (
    <li data-outcome={outcome}>
      <Icon />
      <div>
        <p className="agent-tools-headline">
          <span>{headlineOf(entry)}</span>
          <time dateTime={new Date(at).toISOString()}>
            {automatic && "Automatic · "}
            {format.moment(at)}
          </time>
        </p>
        {commands.map((argv) => (
          <CommandLine key={argv.join()} argv={argv} />
        ))}
        {!left && <p className="agent-tools-problem">To get it back, run the last command in a terminal.</p>}
        {output && (
          <details>
            <summary>
              <ChevronRight />
              Output
            </summary>
            <pre>{output}</pre>
          </details>
        )}
      </div>
    </li>
  );
}

function ActivityLog({ log }: { log: readonly Activity[] }): ReactNode {
  return (
    <SettingsSection title="Update history" about={log.length === 0 && "Updates will be listed here."}>
      {log.length > 0 && (
        <ol className="agent-tools-log" aria-label="Update history">
          {log.map((entry) => (
            <Entry key={entry.at} entry={entry} />
          ))}
        </ol>
      )}
    </SettingsSection>
  );
}

function RefreshRow({ checking }: { checking: boolean }): ReactNode {
  const { attempt, peer, kits } = useWorkbench();
  const [asking, setAsking] = useState(false);
  const hasCatalog = useWatched(kits, (list) =>
    list.kits.some(({ manifest, status }) => `kit/${manifest.id}` === modelCatalog.path && status === "on"),
  );
  const refresh = (): void => {
    setAsking(true);
    const asked = [peer.ask(agentTools, "refresh", {}), ...(hasCatalog ? [peer.ask(modelCatalog, "refresh", {})] : [])];
    attempt(() => Promise.all(asked).finally(() => setAsking(false)));
  };
  const about = asking || checking ? "Checking…" : "Check for new versions of your agents, and reload their models.";
  return (
    <SettingRow id="tools-refresh" label="Versions and models" about={<output>{about}</output>}>
      <Button icon={RefreshCw} onClick={refresh}>
        Refresh
      </Button>
    </SettingRow>
  );
}

export default function AgentToolsSection(): ReactNode {
  const { attempt, peer, config } = useWorkbench();
  const status = useActor(agentTools);
  const automatic = useKitSettings()?.[AUTOMATIC.entry] === true;
  useEffect(() => peer.send(agentTools, "look", {}), [peer]);
  if (!status?.tools)
    return (
      <SettingsSection title="Agent updates">
        <Skeleton label="Looking for installed agents" />
      </SettingsSection>
    );
  const { tools, checking, forbiddenBy, problem, log } = status;
  const schedule = "Tau checks every six hours, and updates an agent only while it is idle.";
  return (
    <>
      <SettingsSection
        title="Agent updates"
        about={tools.length === 0 && !problem && "No other agents are installed. Pi is updated together with Tau."}
      >
        {problem && (
          <Callout level="error" title="The installed agents could not be listed">
            <p>{problem} Choose Refresh to try again.</p>
          </Callout>
        )}
        {tools.map((tool) => (
          <ToolRow key={tool.id} tool={tool} locked={forbiddenBy !== undefined} />
        ))}
        <SettingRow
          id="tools-automatic"
          label="Keep agents up to date"
          about={forbiddenBy ? `Updates are turned off while ${forbiddenBy} is set.` : schedule}
        >
          <Switch
            label="Keep agents up to date"
            value={automatic}
            onChange={(on) => attempt(() => config.host.write("host", AUTOMATIC, on))}
          />
        </SettingRow>
        <RefreshRow checking={checking} />
      </SettingsSection>
      {tools.length + log.length > 0 && <ActivityLog log={log} />}
    </>
  );
}
