import { RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { modelsOf } from "../../../machines/protocol/models.ts";
import { counted } from "../../../machines/words.ts";
import { type RuntimeEntry, useRuntimes } from "../../models/use-offerings.ts";
import { Button } from "../../primitives/button.tsx";
import { Callout, Skeleton } from "../../primitives/feedback.tsx";
import { Region } from "../../primitives/region.tsx";
import { attempt, toast } from "../../primitives/toasts.tsx";
import { useWorkbench } from "../../workbench.ts";
import { SettingRow, SettingsSection } from "../layout.tsx";
import { runtimeSections } from "../slots.ts";
import { AddProvider, ProviderRow, providersOf } from "./provider-list.tsx";
import { RuntimeCard } from "./runtime-card.tsx";

function RuntimeProviders({ runtime }: { runtime: RuntimeEntry }): ReactNode {
  const { peer, navigation } = useWorkbench();
  const { id, label, catalog } = runtime;
  if (!catalog) return <Skeleton label={`Loading ${label}'s providers`} lines={6} />;
  const connected = providersOf(runtime).filter(({ access }) => access);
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
        about={`${label} stores the keys on the computer that runs Tau. They are never shown again.`}
      >
        {connected.map((provider) => (
          <ProviderRow key={provider.id} runtime={runtime} provider={provider} />
        ))}
        {connected.length === 0 && (
          <SettingRow id="none" label="No providers yet" about={`${label} needs one to run a thread.`}>
            <Button look="primary" onClick={() => navigation.openSettings("providers", "add")}>
              Choose a provider
            </Button>
          </SettingRow>
        )}
        <Button needs="write" icon={RefreshCw} onClick={() => attempt(refresh)}>
          Check again
        </Button>
      </SettingsSection>
      <Region slot={runtimeSections} place="providers" props={{}} />
      <SettingsSection title="Add a provider">
        <AddProvider runtime={runtime} />
      </SettingsSection>
    </>
  );
}

export default function ProvidersPage({ part }: { part?: string }): ReactNode {
  const [pi, ...agents] = useRuntimes();
  const shown = agents.find(({ id }) => id === part);
  if (shown) return <RuntimeCard key={shown.id} runtime={shown} />;
  return (
    <>
      {pi && <RuntimeProviders runtime={pi} />}
      <Region slot={runtimeSections} props={{}} />
    </>
  );
}
