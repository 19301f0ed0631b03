import { Play, SquareChevronRight } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Button, Menu, useWorkbench } from "tau/kit/view";
import type { MenuEntry, ThreadInfo } from "../common/api.ts";
import { useAwaitsTrust } from "../workspace/api.ts";
import { editScripts, menuFor, runScript, showLog, useScripts } from "./actions.ts";
import { describeState, servers } from "./protocol.ts";
import { useProcesses } from "./state.ts";
import { foremost, portOf, StateDot } from "./status.tsx";

/** The palette and the panel have the rest. */
const MAX_SCRIPTS_IN_MENU = 12;

export default function HeaderScripts({
  info: { id, cwd, project = cwd, folderMissing },
}: {
  info: ThreadInfo;
}): ReactNode {
  const workbench = useWorkbench();
  const { scripts, problems } = useScripts(id, cwd);
  const awaitsTrust = useAwaitsTrust(project, "scripts");
  const started = useProcesses(id, cwd).filter(({ state }) => state !== "stopped");
  const shown = foremost(started);
  const canResume = useProcesses(id, cwd).some(({ state, ending }) => state === "stopped" && ending !== undefined);
  useEffect(() => {
    if (canResume) workbench.peer.send(servers, "resume", { cwd });
  }, [workbench, cwd, canResume]);
  if (folderMissing || (!shown && scripts.length + problems.length === 0 && !awaitsTrust)) return null;

  const first = scripts.find(({ file, isServer }) => file === undefined || isServer);
  const others = scripts.filter(({ name }) => !started.some((info) => info.name === name));
  const entries = (): MenuEntry[] => [
    ...(shown ? [...menuFor(workbench, shown), "separator" as const] : []),
    ...started
      .filter((info) => info !== shown)
      .map((info) => ({
        label: info.name,
        hint: portOf(info) ?? describeState(info),
        entries: menuFor(workbench, info),
      })),
    ...others.slice(0, MAX_SCRIPTS_IN_MENU).map((script) => ({
      label: script.name,
      icon: script.isServer ? Play : SquareChevronRight,
      run: () => runScript(workbench, cwd, script),
    })),
    ...(others.length > 0 || started.length > 1 ? ["separator" as const] : []),
    {
      label: problems.length > 0 ? "Some scripts could not be read…" : "All scripts and servers",
      run: () => showLog(workbench),
    },
    {
      label: awaitsTrust ? "Trust the project to run its scripts…" : "Edit scripts…",
      run: () => editScripts(workbench),
    },
  ];
  if (shown)
    return (
      <Menu align="end" entries={entries} title={() => shown.name}>
        <Button look="ghost" className="server-button" data-tooltip={describeState(shown)}>
          <StateDot state={shown.state} />
          <span className="for-readers">{`${shown.name}: ${describeState(shown)}`}</span>
          <span className="cut wide-only" aria-hidden>
            {shown.name}
          </span>
          <span className="server-port" aria-hidden>
            {portOf(shown) ?? (shown.state === "running" ? "" : shown.state)}
            {started.length > 1 && ` +${started.length - 1}`}
          </span>
        </Button>
      </Menu>
    );
  if (first && !awaitsTrust && problems.length === 0)
    return (
      <Button
        look="ghost"
        className="server-button wide-only"
        icon={Play}
        data-tooltip={first.body ?? first.command}
        onClick={() => workbench.attempt(() => runScript(workbench, cwd, first))}
      >
        <span className="cut">Run {first.name}</span>
      </Button>
    );
  return (
    <Menu align="end" entries={entries}>
      <Button look="ghost" className="wide-only" icon={Play}>
        Scripts
      </Button>
    </Menu>
  );
}
