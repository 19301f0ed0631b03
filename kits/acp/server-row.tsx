import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { Button, Callout, useActor, type useRuntimes, useWorkbench } from "tau/kit/view";
import { Dialog, SettingRow } from "tau/kit/widgets";
import { CodeSpans } from "../common/api.ts";
import { antigravityServer, type Status, updateIn } from "./protocol.ts";

const inMegabytes = (bytes: number): string => Math.ceil(bytes / 1e6).toLocaleString();

function idleText(status: Status): string {
  const { installed, offered } = status;
  const source = offered && `${inMegabytes(offered.size)} MB from ${offered.from}`;
  if (!installed) return offered ? `Version ${offered.version} is ${source}.` : "Not downloaded.";
  const update = updateIn(status);
  return `Version ${installed.version} is installed.${update ? ` ${update} is available: ${source}.` : ""}`;
}

function sentenceFor(status: Status): string {
  const { state, goal, offered } = status;
  if (state === "idle") return idleText(status);
  if (state === "downloading") return `Downloading ${offered?.version}…`;
  if (state === "unpacking") return "Size and SHA-256 match. Unpacking…";
  if (state === "finishing") return "Finishing…";
  return `${goal === "install" ? `Version ${offered?.version} takes over` : "It is removed"} once no Antigravity turn runs.`;
}

function Progress({ state, progress, offered }: Status): ReactNode {
  if (state !== "downloading" && state !== "unpacking") return null;
  const { done = 0, total = offered?.size ?? 1 } = progress ?? {};
  return (
    <>
      {state === "downloading" && (
        <span className="acp-server-amount">{` ${inMegabytes(done)} of ${inMegabytes(total)} MB`}</span>
      )}
      <progress
        className="acp-server-progress"
        aria-label={state === "downloading" ? "Download" : "Unpacking"}
        value={done}
        max={total}
      />
    </>
  );
}

function Actions(status: Status): ReactNode {
  const { attempt, peer, overlay } = useWorkbench();
  const { state, installed, offered, obstacle } = status;
  const ask = (type: "download" | "cancel") => (): void => attempt(() => peer.ask(antigravityServer, type, {}));
  const confirmRemoval = (): void =>
    overlay.set(
      <Dialog
        title="Remove Antigravity's server?"
        verb="Remove"
        confirm={() => peer.ask(antigravityServer, "remove", {})}
      >
        Your sign-in and threads stay. To continue them, download the server again.
      </Dialog>,
    );
  const isIdle = state === "idle";
  const isCurrent = installed !== undefined && (!offered || offered.sha256 === installed.sha256);
  const verb = !installed ? "Download" : updateIn(status) ? "Update" : `Switch to ${offered?.version}`;
  const next = !isIdle
    ? { children: "Cancel", onClick: ask("cancel") }
    : isCurrent
      ? { children: "Remove…", onClick: confirmRemoval }
      : {
          children: verb,
          onClick: ask("download"),
          look: "primary" as const,
          icon: Download,
          disabled: obstacle !== undefined,
        };
  return (
    <>
      {isIdle && installed && !isCurrent && <Button onClick={confirmRemoval}>Remove…</Button>}
      {/* The same button is used in every state, so that it keeps the focus. */}
      <Button {...next} />
    </>
  );
}

/** The download of Google's server, on the card of each Antigravity runtime. */
export default function ServerRow({ runtime }: { runtime: ReturnType<typeof useRuntimes>[number] }): ReactNode {
  const status = useActor(antigravityServer);
  if (!status) return <SettingRow id="server" label="Google's server" about="Looking…" />;
  const { state, goal, installed, offered, obstacle, problem } = status;
  const { executable = status.executable } = runtime.catalog?.program ?? {};
  const about = (
    <>
      <output>{sentenceFor(status)}</output>
      {state === "idle" && executable !== status.executable && " This runtime starts the executable below instead."}
      <Progress {...status} />
    </>
  );
  return (
    <>
      <SettingRow id="server" label="Google's server" about={about}>
        <Actions {...status} />
      </SettingRow>
      <div className="acp-server-notes" aria-live="polite">
        {problem && (
          <Callout
            level="error"
            title={`The server was not ${goal === "remove" ? "removed" : installed ? "updated" : "installed"}`}
          >
            <p>
              <CodeSpans text={problem} /> {installed && `Version ${installed.version} stays in use. `}
              {goal === "install" && "Try again, or enter the path of your own server below."}
            </p>
          </Callout>
        )}
        {obstacle && !(offered && offered.sha256 === installed?.sha256) && (
          <Callout level="info" title="It cannot be downloaded" text={obstacle} />
        )}
      </div>
    </>
  );
}
