import { Plus, RefreshCw, Trash2 } from "lucide-react";
import { type ReactNode, useCallback, useState } from "react";
import { counted } from "tau/kit";
import { Button, Callout, format, Skeleton, Spinner, useLoaded, useWatched, useWorkbench } from "tau/kit/view";
import { Dialog, SettingRow, SettingsSection } from "tau/kit/widgets";
import { type ListProps, SavingSwitch, SCOPE_LABELS } from "./list-parts.tsx";
import { type Kind, type Server, setups } from "./protocol.ts";
import { ServerDialog } from "./server-dialog.tsx";
import { SignInDialog } from "./sign-in-dialog.tsx";

const STATE_LABELS: Record<Server["state"], string> = {
  unchecked: "Not checked",
  connected: "Connected",
  failed: "Failed",
  "needs-sign-in": "Needs a sign-in",
  off: "Off",
  untrusted: "Not started, because the project is not trusted",
};
const ABOUT: Record<Kind, string> = {
  pi: "Changes apply from a thread's next message.",
  "claude-code": "Changes apply to new threads. Claude Code turns a server off for one project at a time.",
  gemini: "Changes apply to new threads. Gemini CLI turns a server off for every project at once.",
  opencode: "Changes apply to new threads.",
  codex: "Changes apply to new threads. A project's own servers are edited in its .codex/config.toml.",
};

function ServerRow({
  server,
  target,
  isChecking,
  reload,
}: Pick<ListProps, "target"> & { server: Server; isChecking: boolean; reload: () => void }): ReactNode {
  const { peer, overlay, host } = useWorkbench();
  const home = useWatched(host, (info) => info.home);
  const { name, scope, file = "", summary, state, tools, note, canSwitch, canRemove } = server;
  const isPending = isChecking && state === "unchecked";
  const remove = (): void =>
    overlay.set(
      <Dialog
        title={`Remove ${name}?`}
        verb="Remove"
        confirm={() => peer.ask(setups, "remove-server", { ...target, name }).then(reload)}
      >
        Its entry, with any keys in it, is deleted from {format.shortPath(file, home)}.
      </Dialog>,
    );
  const about = (
    <>
      <span className="mcp-state" data-state={state}>
        {isPending ? <Spinner /> : <span className="mcp-dot" />}
        <span>
          {isPending ? "Checking…" : STATE_LABELS[state]}
          {state === "connected" && tools !== undefined && `, with ${counted(tools, "tool")}`}
          {summary && ` · ${summary}`}
        </span>
      </span>
      {note && <span className={state === "failed" ? "mcp-error" : "mcp-note"}>{note}</span>}
      {state === "failed" && file && <span className="mcp-note">It is defined in {format.shortPath(file, home)}.</span>}
    </>
  );
  return (
    <SettingRow id={name} label={name} about={about} setting={{ origin: SCOPE_LABELS[scope] }}>
      {state === "needs-sign-in" && (
        <Button onClick={() => overlay.set(<SignInDialog target={target} name={name} done={reload} />)}>
          Sign in…
        </Button>
      )}
      {canRemove && <Button icon={Trash2} label={`Remove ${name}…`} onClick={remove} />}
      {canSwitch && state !== "untrusted" && (
        <SavingSwitch
          key={String(state === "off")}
          label={`Use ${name}`}
          value={state !== "off"}
          save={(on) => peer.ask(setups, "switch-server", { ...target, name, on }).then(reload)}
        />
      )}
    </SettingRow>
  );
}

/** Shows what the files say at once, and each server's state when the agent has tried it. */
export function ServerList(props: ListProps): ReactNode {
  const { target, kind, label, trusted } = props;
  const { peer, overlay } = useWorkbench();
  const [request, setRequest] = useState(target);
  const reload = useCallback(() => setRequest({ ...target }), [target]);
  const listed = useLoaded(
    useCallback(() => peer.ask(setups, "servers", { ...request, connect: false }), [peer, request]),
  );
  const checked = useLoaded(
    useCallback(() => peer.ask(setups, "servers", { ...request, connect: true }), [peer, request]),
  );
  const shown = (checked.loading ? undefined : checked.value) ?? listed.value;
  const error = checked.loading ? undefined : checked.error;
  return (
    <SettingsSection title="MCP servers" about={ABOUT[kind]}>
      {[...(shown?.problems ?? []), ...(error ? [error] : [])].map((problem) => (
        <Callout key={problem} level="error" title={`${label}'s servers could not all be checked`} text={problem} />
      ))}
      {!shown && !error && <Skeleton label="Reading the servers" lines={2} />}
      {shown?.servers.map((server) => (
        <ServerRow
          key={`${server.file} ${server.scope} ${server.name}`}
          {...{ server, target, reload }}
          isChecking={checked.loading}
        />
      ))}
      {shown?.servers.length === 0 && shown.problems.length === 0 && (
        <SettingRow
          id="no-servers"
          label="No servers yet"
          about="An MCP server gives the agent more tools, such as an issue tracker or a database."
        />
      )}
      <div className="mcp-actions">
        <Button icon={Plus} onClick={() => overlay.set(<ServerDialog {...props} added={reload} />)}>
          Add a server…
        </Button>
        <Button icon={RefreshCw} onClick={() => checked.loading || reload()}>
          Check again
        </Button>
        {target.project !== undefined && !trusted && (
          <span className="quiet">Trust this project, below, to give it servers and skills of its own.</span>
        )}
      </div>
    </SettingsSection>
  );
}
