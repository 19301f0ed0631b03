import { Plus, RefreshCw, X } from "lucide-react";
import { type ReactNode, type SyntheticEvent, useCallback, useState } from "react";
import { Button, Callout, Skeleton, useLoaded, useWorkbench } from "tau/kit/view";
import { Field, Select, SettingRow, SettingsSection } from "tau/kit/widgets";
import { CodeSpans, useKitSettings } from "../common/api.ts";
import { requests, SELF_HOSTED, SERVERS } from "./protocol.ts";

function Providers(): ReactNode {
  const { peer } = useWorkbench();
  const [times, setTimes] = useState(0);
  const reach = useLoaded(useCallback(() => peer.ask(requests, "reach", { asked: times > 0 }), [peer, times]));
  return (
    <SettingsSection
      title="Pull requests"
      about="Tau uses the command-line tools on this computer, and the accounts that they are signed in to."
    >
      {reach.error && <Callout level="error" title={reach.error} />}
      {reach.loading && !reach.value && <Skeleton label="Checking" />}
      {reach.value?.map(({ name, hosts, problem }, at) => (
        <SettingRow
          key={name}
          id={`forge-${at}`}
          label={name}
          about={<CodeSpans text={problem ?? `Signed in to ${hosts.join(", ")}.`} />}
        />
      ))}
      <SettingRow
        id="forges-again"
        label="Accounts"
        about={<output>{reach.loading ? "Checking…" : "Sign in from a terminal."}</output>}
      >
        <Button icon={RefreshCw} onClick={() => setTimes(times + 1)}>
          Check again
        </Button>
      </SettingRow>
    </SettingsSection>
  );
}

function Servers(): ReactNode {
  const { attempt, config } = useWorkbench();
  const stored = useKitSettings()?.[SERVERS];
  const servers = Object.entries<unknown>(typeof stored === "object" ? { ...stored } : {});
  const [address, setAddress] = useState("");
  const [provider, setProvider] = useState("gitlab");
  const name = (host: string, value: string | undefined): Promise<unknown> =>
    config.host.write(
      "host",
      { key: "kitSettings", entry: SERVERS },
      { ...Object.fromEntries(servers), [host]: value },
    );
  const add = (event: SyntheticEvent): void => {
    event.preventDefault();
    attempt(async () => {
      const host = URL.parse(`https://${address.trim().replace(/^\w+:\/\//, "")}`)?.hostname ?? "";
      if (!/^\w[\w.-]*$/.test(host)) throw new Error("Enter a host name, such as git.example.com.");
      await name(host, provider);
      setAddress("");
    });
  };
  return (
    <SettingsSection
      title="Self-hosted Git servers"
      about="Add a server here if Tau cannot tell its provider from its host name."
    >
      {servers.map(([host, value]) => (
        <SettingRow key={host} id={`server-${host}`} label={host}>
          <Select
            label={`Provider of ${host}`}
            value={String(value)}
            options={SELF_HOSTED}
            onChange={(chosen) => attempt(() => name(host, chosen))}
          />
          <Button icon={X} label={`Remove ${host}`} onClick={() => attempt(() => name(host, undefined))} />
        </SettingRow>
      ))}
      <form className="request-server hstack" onSubmit={add}>
        <Field aria-label="Host name" placeholder="git.example.com" value={address} onChange={setAddress} />
        <Select label="Provider" value={provider} options={SELF_HOSTED} onChange={setProvider} />
        <Button type="submit" icon={Plus}>
          Add
        </Button>
      </form>
    </SettingsSection>
  );
}

export default function ReviewSettings(): ReactNode {
  return (
    <>
      <Providers />
      <Servers />
    </>
  );
}
