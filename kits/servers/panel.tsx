import { Play, Server } from "lucide-react";
import type { ReactNode } from "react";
import { Button, Callout, Empty, Skeleton, useStore, useWorkbench } from "tau/kit/view";
import type { StageOwner } from "../common/api.ts";
import { actionsFor, editScripts, runScript, useScripts } from "./actions.ts";
import { Log } from "./log.tsx";
import { describeState, type ProcessInfo } from "./protocol.ts";
import { shared, useProcesses } from "./state.ts";
import { StateDot } from "./status.tsx";

function ProcessRow({ info, isChosen }: { info: ProcessInfo; isChosen: boolean }): ReactNode {
  const workbench = useWorkbench();
  const { id, kind, name, command, state, ports } = info;
  const text = (
    <>
      <span className="server-name cut">{name}</span>
      <span className="server-detail">
        {describeState(info)}
        {ports.length > 1 && `, on ports ${ports.join(", ")}`}
      </span>
    </>
  );
  return (
    <li className="server-row hstack" data-chosen={isChosen || undefined}>
      <StateDot state={state} />
      {kind === "server" ? (
        <button
          type="button"
          className="server-text"
          aria-pressed={isChosen}
          data-tooltip={command}
          onClick={() => shared.current.chosen.set(id)}
        >
          {text}
        </button>
      ) : (
        <span className="server-text" data-tooltip={command}>
          {text}
        </span>
      )}
      {actionsFor(workbench, info).map(({ label, icon, run }) => (
        <Button
          key={label}
          icon={icon}
          label={`${label}: ${name}`}
          tooltip={label}
          onClick={() => workbench.attempt(run)}
        />
      ))}
    </li>
  );
}

function Group({ title, children }: { title: string; children: ReactNode[] }): ReactNode {
  return (
    children.length > 0 && (
      <>
        <p className="server-group caption">{title}</p>
        <ul aria-label={title}>{children}</ul>
      </>
    )
  );
}

export default function ServersPanel({ thread, cwd }: StageOwner): ReactNode {
  const workbench = useWorkbench();
  const { scripts, problems, loading } = useScripts(thread, cwd);
  const infos = useProcesses(thread, cwd);
  const { server: started = [], background = [] } = Object.groupBy(infos, ({ kind }) => kind);
  const chosenId = useStore(shared.current.chosen);
  const chosen = started.find(({ id }) => id === chosenId) ?? started[0];
  if (infos.length + scripts.length + problems.length === 0)
    return loading ? (
      <Skeleton label="Loading the scripts" lines={2} />
    ) : (
      <Empty icon={Server} title="No scripts or servers">
        <p>
          Scripts from package.json, a Makefile or a Procfile appear here, along with servers that an agent started.
        </p>
        <Button onClick={() => editScripts(workbench)}>Add a script…</Button>
      </Empty>
    );
  const rowOf = (info: ProcessInfo): ReactNode => <ProcessRow key={info.id} info={info} isChosen={info === chosen} />;
  return (
    <div className="servers vstack">
      <div className="server-lists">
        {problems.map((problem) => (
          <Callout key={problem} level="warning" title="Some scripts could not be read" text={problem} />
        ))}
        <Group title="Servers">{started.map(rowOf)}</Group>
        <Group title="Left running by an agent">{background.map(rowOf)}</Group>
        <Group title="Scripts">
          {scripts
            .filter(({ name }) => !started.some((info) => info.name === name))
            .map((script) => (
              <li key={script.name} className="server-row hstack">
                <StateDot state="stopped" />
                <span className="server-text">
                  <span className="server-name cut">{script.name}</span>
                  <code className="server-detail cut">{script.body ?? script.command}</code>
                </span>
                <Button
                  icon={Play}
                  label={`Run: ${script.name}`}
                  tooltip={script.isServer ? "Run" : "Run in a terminal"}
                  onClick={() => workbench.attempt(() => runScript(workbench, cwd, script))}
                />
              </li>
            ))}
        </Group>
      </div>
      {chosen && <Log key={chosen.id} thread={thread} info={chosen} />}
    </div>
  );
}
