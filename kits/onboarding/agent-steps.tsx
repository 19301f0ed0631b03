import { CircleCheck, Server } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent } from "react";
import { counted, modelsOf } from "tau/kit";
import {
  Button,
  Callout,
  format,
  RuntimeMark,
  Skeleton,
  stateOfRuntime,
  useRuntimes,
  useWatched,
  useWorkbench,
} from "tau/kit/view";
import { AddProvider, SettingRow, useSetting } from "tau/kit/widgets";
import type { ComposerState } from "../common/api.ts";
import { Choices } from "./choices.tsx";

const SHOWN_PROVIDERS = 4;
const ADD_SERVER = "model-servers.add";

export function AgentStep({ composer }: { composer: ComposerState }): ReactNode {
  const { peer, host, drafts } = useWorkbench();
  const { home, runtimes: listed } = useWatched(host) ?? {};
  useEffect(() => listed?.forEach(({ id }) => peer.send(modelsOf(id), "refresh", {})), [peer, listed]);
  const usual = useSetting<string>("threads.defaultRuntime");
  const agents = useRuntimes();
  const missing = agents.filter(({ catalog }) => catalog?.program?.state === "missing").map(({ label }) => label);
  const choices = agents
    .filter(({ id, catalog }) => id === "pi" || id === composer.runtime || catalog?.program?.executable)
    .map((agent) => {
      const { ready, text } = stateOfRuntime(agent);
      const path = agent.catalog?.program?.executable;
      const place = agent.id === "pi" ? "Comes with Tau" : path && `Found at ${format.shortPath(path, home)}`;
      return {
        value: agent.id,
        name: agent.label,
        about: [place, text].filter(Boolean).join(" · "),
        mark: <RuntimeMark runtime={agent.id} />,
        tag: ready ? "Ready" : undefined,
      };
    });
  const choose = (runtime: string): void => {
    drafts.bindTo(composer.id, composer.runtime, runtime);
    if (!usual.locked) usual.set(runtime);
  };
  // Someone who has only signed in to Claude Code, for example, should not be asked to set up Pi.
  const isStuck = composer.catalog?.models.length === 0 && !composer.draft.runtime && !usual.reset && !usual.locked;
  const fallback = isStuck ? agents.find((agent) => stateOfRuntime(agent).ready)?.id : undefined;
  const preselect = useEffectEvent(choose);
  useEffect(() => {
    if (fallback) preselect(fallback);
  }, [fallback]);
  return (
    <>
      <p>New threads start with this agent. You can pick another for any thread.</p>
      <Choices label="Agent" choices={choices} chosen={composer.runtime} choose={choose} />
      {agents.some(({ catalog }) => !catalog) ? (
        <Skeleton label="Looking for agents" lines={1} />
      ) : (
        missing.length > 0 && <p className="caption">Not installed: {missing.join(", ")}.</p>
      )}
    </>
  );
}

export function ModelStep({ composer }: { composer: ComposerState }): ReactNode {
  const { navigation, commands } = useWorkbench();
  const agent = useRuntimes().find(({ id }) => id === composer.runtime);
  if (!agent?.catalog) return <Skeleton label="Loading the models" lines={3} />;
  const { id, label, catalog } = agent;
  return (
    <>
      {catalog.models.length > 0 ? (
        <output className="onboarding-ready hstack">
          <CircleCheck /> {label} is ready, with {counted(catalog.models.length, "model")}.
          {id === "pi" && " You can continue, or add more."}
        </output>
      ) : id === "pi" ? (
        <p>Pi needs a model. Sign in to a provider, or use a model that runs on this computer.</p>
      ) : (
        <Callout
          level="warning"
          title={`${label} is not ready yet`}
          text={catalog.problem}
          actions={<Button onClick={() => navigation.openRuntimeCard(id)}>Set up {label}…</Button>}
        />
      )}
      {id === "pi" && (
        <div className="settings-section">
          {commands.find(ADD_SERVER) && (
            <SettingRow id="local" label="Local model" about="Ollama, LM Studio, llama.cpp or another server.">
              <Button icon={Server} onClick={() => commands.run(ADD_SERVER)}>
                Add a model server…
              </Button>
            </SettingRow>
          )}
          <AddProvider runtime={agent} limit={SHOWN_PROVIDERS} />
        </div>
      )}
    </>
  );
}
