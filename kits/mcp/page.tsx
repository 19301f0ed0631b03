import { Fragment, type ReactNode, useMemo } from "react";
import { Callout, useStore, useRuntimes, useWorkbench } from "tau/kit/view";
import { Select, SettingRow } from "tau/kit/widgets";
import { chosenRuntime } from "./chosen-runtime.ts";
import { isKnownKind } from "./protocol.ts";
import { ServerList } from "./server-list.tsx";
import { SkillList } from "./skill-list.tsx";

export default function McpPage(): ReactNode {
  const { settingsRoute, config } = useWorkbench();
  const project = useStore(settingsRoute)?.project;
  const trusted = useStore(config.of(project))?.trusted === true && project !== undefined;
  const runtime = useStore(chosenRuntime);
  const runtimes = useRuntimes();
  const target = useMemo(() => ({ runtime, project }), [runtime, project]);
  const { kind = "", label = runtime } = runtimes.find(({ id }) => id === runtime) ?? {};
  const offered = runtimes.filter((other) => isKnownKind(other.kind) || other.id === runtime);
  return (
    <>
      <div className="mcp-agent">
        <SettingRow
          id="agent"
          label="Agent"
          about="Each agent has its own servers and skills. Changes here also apply outside Tau."
        >
          <Select
            label="Agent"
            value={runtime}
            options={Object.fromEntries(offered.map((other) => [other.id, other.label]))}
            onChange={(id) => chosenRuntime.set(id)}
          />
        </SettingRow>
      </div>
      {isKnownKind(kind) ? (
        <Fragment key={JSON.stringify([target, trusted])}>
          <ServerList {...{ target, kind, label, trusted }} />
          <SkillList {...{ target, kind, label, trusted }} />
        </Fragment>
      ) : (
        <Callout level="info" title={`Tau cannot manage the MCP servers of ${label}`}>
          <p>Its threads use the servers and skills that you set up with its own commands.</p>
        </Callout>
      )}
    </>
  );
}
