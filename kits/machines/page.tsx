import { Lock, Radar, Server } from "lucide-react";
import { type ReactNode, useState } from "react";
import { machines, messageOf, type RemoteHost } from "tau/kit";
import { Button, CodeSpans, Empty, Skeleton, useStore, useWatched, useWorkbench } from "tau/kit/view";
import {
  Dialog,
  Field,
  Form,
  network,
  RemoteHostStatusLabel,
  RenameDialog,
  SettingRow,
  SettingsSection,
  Switch,
  TryAgain,
} from "tau/kit/widgets";
import type * as z from "zod/mini";
import { AddDialog, type AddHostRequest } from "./add.tsx";
import { useThreadsOn } from "./use-threads.ts";
import "./machines.css";

type HostIdentity = z.infer<typeof network.protocol.messages.discover.reply>[number];

function RemoteHostRow({ remote }: { remote: RemoteHost.Info }): ReactNode {
  const { whereabouts, overlay } = useWorkbench();
  const { home } = whereabouts;
  const { id, name, addresses, pin, agents, agentsRefused, problem } = remote;
  const running = useThreadsOn(id)?.filter(({ status }) => status === "running").length ?? 0;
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
    problem === undefined && running > 0 && `${running} working`,
  ];
  const about = (
    <>
      <RemoteHostStatusLabel remote={remote} />{" "}
      <span className="machine-facts">{facts.filter(Boolean).join(" · ")}</span>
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
  known: readonly RemoteHost.Info[];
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

function Adding({ known }: { known: readonly RemoteHost.Info[] }): ReactNode {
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

export default function RemoteHostsPage(): ReactNode {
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
          <RemoteHostRow key={remote.id} remote={remote} />
        ))}
      </SettingsSection>
      <Adding known={list} />
    </>
  );
}
