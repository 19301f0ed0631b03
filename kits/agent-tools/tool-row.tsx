import { Fragment, type ReactNode } from "react";
import { modelsOf } from "tau/kit";
import { Button, RuntimeMark, Spinner, useActor, useWatched, useWorkbench } from "tau/kit/view";
import { Dialog, SettingRow } from "tau/kit/widgets";
import { agentTools, canUpdate, isBehind, type ToolStatus } from "./protocol.ts";
import { SOURCES, quoteArguments } from "./words.ts";

const ACTIVITY_LABELS = {
  waiting: "Waiting until it is idle",
  update: "Updating…",
  switch: "Switching to npm…",
  repair: "Repairing…",
};

export function CommandLine({ argv }: { argv: readonly string[] }): ReactNode {
  const home = useWatched(useWorkbench().host, (info) => info.home);
  return (
    <code className="agent-tools-command">
      {quoteArguments(argv, home).map((word, at) => (
        <Fragment key={at}>
          {at > 0 && " "}
          <span>{word}</span>
        </Fragment>
      ))}
    </code>
  );
}

function SwitchDialog({ tool: { id, label, toNpm } }: { tool: ToolStatus }): ReactNode {
  const { attempt, peer } = useWorkbench();
  const { close } = useWorkbench().overlay;
  const confirm = (): void => {
    close();
    attempt(() => peer.ask(agentTools, "run", { tool: id, kind: "switch" }));
  };
  return (
    <Dialog title={`Switch ${label} to npm?`}>
      <p>
        Tau removes Homebrew's copy and installs {toNpm?.version} from npm. If that fails, it installs Homebrew's again.
      </p>
      <div className="agent-tools-commands">
        {toNpm?.commands.map((argv) => (
          <CommandLine key={argv.join()} argv={argv} />
        ))}
      </div>
      <Dialog.Actions verb="Switch" onClick={confirm} />
    </Dialog>
  );
}

function VersionStatus({ tool }: { tool: ToolStatus }): ReactNode {
  const { version, newest, toNpm, problem } = tool;
  const isCurrent = version && newest && !isBehind(tool) && !toNpm && !problem;
  return (
    <>
      {isCurrent && " · Up to date"}
      {isBehind(tool) && (
        <>
          {" · "}
          <strong className="agent-tools-news">{newest} is available</strong>
        </>
      )}
      {toNpm && ` · Homebrew has ${newest}, npm ${toNpm.version}`}
      {problem && <span className="agent-tools-problem">The check for a newer release failed: {problem}</span>}
    </>
  );
}

export function ToolRow({ tool, locked }: { tool: ToolStatus; locked: boolean }): ReactNode {
  const { attempt, peer, overlay } = useWorkbench();
  const { id, label, source, command, executable, toNpm, doing } = tool;
  // The kit runs nothing for an unknown source, so the version is the one that its runtime reports.
  const told = useActor(source ? undefined : modelsOf(id))?.program?.version;
  const version = tool.version ?? told;
  const about = (
    <>
      {version ? `Version ${version}` : "Version unknown"} ·{" "}
      {source ? SOURCES[source] : "Installed in an unknown way, so update it yourself"}
      <VersionStatus tool={tool} />
      <CommandLine argv={command ?? [executable]} />
    </>
  );
  return (
    <SettingRow id={`tool-${id}`} label={label} icon={<RuntimeMark runtime={id} />} about={about}>
      <output className="agent-tools-doing hstack">
        {doing && doing !== "waiting" && <Spinner />}
        {doing && ACTIVITY_LABELS[doing]}
      </output>
      {!doing && toNpm && (
        <Button disabled={locked} onClick={() => overlay.set(<SwitchDialog tool={tool} />)}>
          Switch to npm…
        </Button>
      )}
      {!doing && canUpdate(tool) && (
        <Button
          disabled={locked}
          onClick={() => attempt(() => peer.ask(agentTools, "run", { tool: id, kind: "update" }))}
        >
          Update now
        </Button>
      )}
    </SettingRow>
  );
}
