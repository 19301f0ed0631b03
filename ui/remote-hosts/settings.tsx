import { Lock, Radar, Server } from "lucide-react";
import { type ComponentType, type ReactNode, useState } from "react";
import type * as z from "zod/mini";
import { network } from "../../machines/protocol/network.ts";
import { messageOf } from "../../machines/protocol/refusal.ts";
import { machines, type RemoteHostInfo } from "../../machines/protocol/remote-hosts.ts";
import { useStore, useWatched } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { Dialog } from "../primitives/dialog.tsx";
import { CodeSpans, Empty, Skeleton } from "../primitives/feedback.tsx";
import { Switch } from "../primitives/fields.tsx";
import { Field, Form } from "../primitives/form.tsx";
import { RenameDialog } from "../primitives/rename-dialog.tsx";
import { SettingRow, SettingsSection } from "../settings/layout.tsx";
import { useWorkbench } from "../workbench.ts";
import { AddDialog, type AddHostRequest } from "./add-dialog.tsx";
import { RemoteHostStatusLabel, TryAgain } from "./status.tsx";

type HostIdentity = z.infer<typeof network.protocol.messages.discover.reply>[number];

type Activity = ComponentType<{ remote: RemoteHostInfo }>;

function RemoteHostRow({ remote, Activity }: { remote: RemoteHostInfo; Activity: Activity }): ReactNode {
  const { whereabouts, overlay } = useWorkbench();
  const { home } = whereabouts;
  const { id, name, addresses, pin, agents, agentsRefused, problem } = remote;
  const rename = (): void =>
    overlay.set(
      <RenameDialog
        title={`Rename ${name}`}
        name={name}
        maxLength={80}
        rename={(to) => home.ask(machines, "rename", { id, name: to })}
      />,
    );
  const remove = (): void =>
    overlay.set(
      <Dialog title={`Remove ${name}?`} verb="Remove" confirm={() => home.ask(machines, "remove", { id })}>
        This computer will no longer connect to it. Its threads stay on that machine, which lists this computer under
        Connections until you revoke it there.
      </Dialog>,
    );
  const facts = [
    addresses[0],
    pin !== undefined && `key ${pin.slice(0, 8)}…`,
    agentsRefused ? "access for agents was denied" : agents ? "agents can work there" : "agents not allowed",
  ];
  const about = (
    <>
      <RemoteHostStatusLabel remote={remote} />{" "}
      <span className="machine-facts">
        {facts.filter(Boolean).join(" · ")}
        <Activity remote={remote} />
      </span>
      {problem !== undefined && (
        <span className="machine-problem">
          <CodeSpans text={problem} />
        </span>
      )}
    </>
  );
  return (
    <SettingRow id={id} label={name} icon={<Server />} about={about}>
      {problem !== undefined ? (
        <TryAgain remote={remote} />
      ) : (
        id !== whereabouts.machine && <Button onClick={() => whereabouts.go(id)}>Open</Button>
      )}
      <Button look="ghost" onClick={rename}>
        Rename…
      </Button>
      <Button look="ghost" onClick={remove}>
        Remove…
      </Button>
    </SettingRow>
  );
}

function Nearby({
  known,
  add,
}: {
  known: readonly RemoteHostInfo[];
  add: (request: Omit<AddHostRequest, "agents">) => void;
}): ReactNode {
  const { home } = useWorkbench().whereabouts;
  const [search, setSearch] = useState<{ busy?: boolean; found?: HostIdentity[]; error?: string }>({});
  const look = (): void => {
    setSearch({ busy: true });
    home.ask(network, "discover", {}).then(
      (found) => setSearch({ found }),
      (error: unknown) => setSearch({ error: messageOf(error) }),
    );
  };
  const fresh = search.found?.filter(({ id }) => known.every((remote) => remote.id !== id));
  const about =
    search.error ??
    (fresh?.length === 0
      ? "No new machines were found. On the other machine, turn on Local network under Settings → Connections."
      : "Find other computers that run Tau on your local network.");
  return (
    <>
      <SettingRow id="nearby" label="Nearby" about={<span role="status">{about}</span>}>
        <Button icon={Radar} onClick={search.busy ? undefined : look}>
          {search.busy ? "Searching…" : "Search"}
        </Button>
      </SettingRow>
      {fresh?.map(({ id, name, pin, endpoints: [{ url } = { url: "" }] }) => (
        <SettingRow key={id} id={id} label={name} icon={<Server />} about={url}>
          <Button onClick={() => add({ target: url, pin })}>Add…</Button>
        </SettingRow>
      ))}
    </>
  );
}

function Adding({ known }: { known: readonly RemoteHostInfo[] }): ReactNode {
  const { overlay } = useWorkbench();
  const [target, setTarget] = useState("");
  const [agents, setAgents] = useState(true);
  const add = (request: Omit<AddHostRequest, "agents">): void =>
    overlay.set(<AddDialog request={{ ...request, agents }} added={() => setTarget("")} />);
  const isReady = target.trim() !== "";
  const about = (
    <>
      The link that <code>tau pair</code> prints there, its address, or <code>ssh://user@host</code>.
    </>
  );
  return (
    <SettingsSection title="Add a machine">
      <Form ready={isReady} submit={() => add({ target })}>
        <SettingRow id="target" label="Link or address" about={about}>
          <Field
            className="text-input machine-target"
            aria-label="Link or address"
            maxLength={4000}
            value={target}
            onChange={setTarget}
          />
          <Button look="primary" type="submit" aria-disabled={!isReady}>
            Add
          </Button>
        </SettingRow>
      </Form>
      <SettingRow
        id="agents"
        label="Let agents work there"
        about="Lets this computer's agents run work on that machine. Its owner can revoke this separately."
      >
        <Switch label="Let agents work there" value={agents} onChange={setAgents} />
      </SettingRow>
      <Nearby known={known} add={add} />
    </SettingsSection>
  );
}

/** Settings that add, rename and remove remote hosts. `Activity` is drawn after the facts about each. */
export function RemoteHostSettings({ Activity }: { Activity: Activity }): ReactNode {
  const { machines: watch } = useWorkbench().whereabouts;
  const list = useWatched(watch);
  const refusal = useStore(watch, (current) => (current.status === "refused" ? current.refusal.message : undefined));
  if (refusal !== undefined)
    return (
      <Empty icon={Lock} title="Other machines cannot be shown">
        {refusal}
      </Empty>
    );
  if (!list) return <Skeleton label="Loading the machines" />;
  return (
    <>
      <SettingsSection
        title="Your machines"
        about={
          list.length === 0 &&
          "No machines yet. Add another computer that runs Tau to see its threads and start new ones there."
        }
      >
        {list.map((remote) => (
          <RemoteHostRow key={remote.id} remote={remote} Activity={Activity} />
        ))}
      </SettingsSection>
      <Adding known={list} />
    </>
  );
}
