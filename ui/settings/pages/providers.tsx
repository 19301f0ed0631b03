import { Plus, RefreshCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { ranked } from "../../../machines/client/search/text-match.ts";
import { modelsOf, type Provider } from "../../../machines/protocol/models.ts";
import { signInTo } from "../../../machines/protocol/sign-in.ts";
import { counted } from "../../../machines/words.ts";
import { useWatched } from "../../hooks.ts";
import { BrandMark } from "../../models/marks.tsx";
import { type RuntimeEntry, useRuntimes } from "../../models/use-offerings.ts";
import { Button } from "../../primitives/button.tsx";
import { Dialog } from "../../primitives/dialog.tsx";
import { Callout, Skeleton } from "../../primitives/feedback.tsx";
import { Region } from "../../primitives/region.tsx";
import { attempt, toast } from "../../primitives/toasts.tsx";
import { useWorkbench } from "../../workbench.ts";
import { SettingRow, SettingsSection } from "../layout.tsx";
import { SearchField } from "../search-field.tsx";
import { providerSections } from "../slots.ts";
import { RuntimeCard } from "./runtime-card.tsx";
import { RuntimeDialog } from "./runtime-dialog.tsx";
import { RuntimeRow } from "./runtime-rows.tsx";
import { SignInDialog } from "./sign-in-dialog.tsx";

function ProviderRow({ runtime, provider }: { runtime: RuntimeEntry; provider: Provider }): ReactNode {
  const { overlay, peer } = useWorkbench();
  const { id, name, access, stored, methods } = provider;
  const count = runtime.catalog?.models.filter((model) => model.provider === id).length ?? 0;
  const remove = (): void =>
    overlay.set(
      <Dialog
        title={`Remove ${name}?`}
        verb="Remove"
        confirm={() => peer.ask(signInTo(runtime.id), "sign-out", { provider: id })}
      >
        {runtime.label} forgets its key or sign-in, also outside Tau.
      </Dialog>,
    );
  return (
    <SettingRow
      id={id}
      label={name}
      icon={<BrandMark brand={id} />}
      about={access && `${access} · ${counted(count, "model")}`}
    >
      {methods.map(({ method, label }) => (
        <Button
          key={method}
          data-tooltip={method === "oauth" ? label : undefined}
          onClick={() => overlay.set(<SignInDialog runtime={runtime.id} provider={provider} method={method} />)}
        >
          {method === "oauth" ? "Sign in…" : "API key…"}
        </Button>
      ))}
      {stored && <Button onClick={remove}>Remove…</Button>}
    </SettingRow>
  );
}

/** `children` go between the providers that are set up and the long list of the others. */
function RuntimeProviders({ runtime, children }: { runtime: RuntimeEntry; children: ReactNode }): ReactNode {
  const { peer, navigation } = useWorkbench();
  const [query, setQuery] = useState("");
  const { id, label, catalog } = runtime;
  if (!catalog) return <Skeleton label={`Asking ${label} for its providers`} lines={6} />;
  const providers = (catalog.providers ?? []).toSorted((a, b) => a.name.localeCompare(b.name));
  const others = providers.filter(({ access, methods }) => !access && methods.length > 0);
  const found = ranked(
    others.map((provider) => ({ provider, label: provider.name, keywords: provider.id })),
    query,
  );
  const refresh = async (): Promise<void> => {
    const { models } = await peer.ask(modelsOf(id), "refresh", { force: true });
    toast(`${label} has ${counted(models.length, "model")} to use.`);
  };
  return (
    <>
      {catalog.problem && (
        <Callout level="warning" title={`${label} has a problem with its set-up`} text={catalog.problem} />
      )}
      <SettingsSection
        title={`${label}'s providers`}
        about={`${label} keeps the keys on the host. Tau never reads one back.`}
      >
        {providers.map(
          (provider) => provider.access && <ProviderRow key={provider.id} runtime={runtime} provider={provider} />,
        )}
        {providers.every(({ access }) => !access) && (
          <SettingRow id="none" label="None is set up yet" about={`${label} needs one to run a thread.`}>
            <Button look="primary" onClick={() => navigation.openSettings("providers", "add")}>
              Choose a provider
            </Button>
          </SettingRow>
        )}
        <Button needs="write" icon={RefreshCw} onClick={() => attempt(refresh)}>
          Check again
        </Button>
      </SettingsSection>
      {children}
      <Region slot={providerSections} props={{}} />
      {others.length > 0 && (
        <SettingsSection title="Add a provider">
          <SettingRow id="add" label="Find yours" about="Sign in with a subscription, or give an API key." needs="read">
            <SearchField label="Filter the providers" query={query} onQuery={setQuery} />
          </SettingRow>
          {found.map(({ provider }) => (
            <ProviderRow key={provider.id} runtime={runtime} provider={provider} />
          ))}
          {found.length === 0 && (
            <output className="picker-empty">No provider matches. You can add it as a model server, above.</output>
          )}
        </SettingsSection>
      )}
    </>
  );
}

export default function ProvidersPage({ part }: { part?: string }): ReactNode {
  const { overlay, host } = useWorkbench();
  const [pi, ...agents] = useRuntimes();
  const kinds = useWatched(host, (info) => info.runtimeKinds) ?? [];
  const shown = agents.find(({ id }) => id === part);
  if (shown) return <RuntimeCard key={shown.id} runtime={shown} />;
  return (
    pi && (
      <RuntimeProviders runtime={pi}>
        {kinds.length > 0 && (
          <SettingsSection
            title="Other agents"
            about="Tau runs your own copy of each, with its sign-in and its settings."
          >
            {agents.map((runtime) => (
              <RuntimeRow key={runtime.id} runtime={runtime} />
            ))}
            {kinds
              .filter(({ command }) => command === undefined)
              .map((kind) => (
                <Button
                  needs="write"
                  key={kind.id}
                  icon={Plus}
                  onClick={() => overlay.set(<RuntimeDialog kind={kind} />)}
                >
                  Add an {kind.label}…
                </Button>
              ))}
          </SettingsSection>
        )}
      </RuntimeProviders>
    )
  );
}
