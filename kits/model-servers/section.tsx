import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { counted } from "tau/kit";
import { Button, Callout, useLoaded, useWatched, useWorkbench } from "tau/kit/view";
import { Dialog, SettingRow, SettingsSection } from "tau/kit/widgets";
import ServerDialog from "./dialog.tsx";
import { modelServers, type Server } from "./protocol.ts";

export default function ModelServers(): ReactNode {
  const workbench = useWorkbench();
  const { peer, overlay } = workbench;
  // Pi's catalog changes whenever models.json does.
  const catalog = useWatched(workbench.catalogOf("pi"), (known) => known);
  const { value: servers = [], error } = useLoaded(modelServers, "list", {}, catalog);
  const remove = ({ id, name }: Server): void =>
    overlay.set(
      <Dialog title={`Remove ${name}?`} verb="Remove" confirm={() => peer.ask(modelServers, "remove", { id })}>
        Its address, key and models are removed from Pi's models.json, which the pi command also uses.
      </Dialog>,
    );
  return (
    <SettingsSection
      title="Model servers"
      about="Use models from Ollama, LM Studio, llama.cpp or any OpenAI- or Anthropic-compatible server."
    >
      {error && (
        <Callout level="error" title="The servers cannot be listed">
          <p>{error}</p>
        </Callout>
      )}
      {servers.map((server) => (
        <SettingRow
          key={server.id}
          id={`server-${server.id}`}
          label={server.name}
          about={`${server.address} · ${counted(server.models.length, "model")}`}
        >
          <Button onClick={() => overlay.set(<ServerDialog server={server} />)}>Edit…</Button>
          <Button onClick={() => remove(server)}>Remove server…</Button>
        </SettingRow>
      ))}
      <Button icon={Plus} onClick={() => overlay.set(<ServerDialog />)}>
        Add a model server…
      </Button>
    </SettingsSection>
  );
}
