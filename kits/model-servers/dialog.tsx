import { type ReactNode, useRef, useState } from "react";
import { counted, messageOf } from "tau/kit";
import { Button, Spinner, useWorkbench } from "tau/kit/view";
import { Dialog, Field, Form, Select } from "tau/kit/widgets";
import { type Choice, ModelChoices } from "./model-choices.tsx";
import { type Api, type Connection, modelServers, type Server } from "./protocol.ts";

interface Kind {
  readonly label: string;
  readonly api: Api;
  readonly address?: string;
}

const PROTOCOLS: Record<Api, Kind> = {
  "openai-completions": { label: "OpenAI-compatible", api: "openai-completions" },
  "openai-responses": { label: "OpenAI Responses API", api: "openai-responses" },
  "anthropic-messages": { label: "Anthropic-compatible", api: "anthropic-messages" },
};
const OLLAMA: Kind = { label: "Ollama", api: "openai-completions", address: "http://localhost:11434/v1" };
const KINDS: Record<string, Kind> = {
  ollama: OLLAMA,
  "lm-studio": { label: "LM Studio", api: "openai-completions", address: "http://localhost:1234/v1" },
  "llama-cpp": { label: "llama.cpp", api: "openai-completions", address: "http://localhost:8080/v1" },
  ...PROTOCOLS,
};
/** Of a longer list, the user chooses the models one by one. */
const MAX_CHOSEN_AT_FIRST = 20;

interface Status {
  readonly state: "working" | "done" | "failed";
  readonly text: string;
}

/** Adds a server, or edits `server`. Nothing contacts its address but the two buttons that say so. */
export default function ServerDialog({ server }: { server?: Server }): ReactNode {
  const { toast, peer } = useWorkbench();
  const close = useWorkbench().overlay.close;
  const [kind, setKind] = useState<string>(server?.api ?? "ollama");
  const [name, setName] = useState(server?.name ?? OLLAMA.label);
  const [address, setAddress] = useState(server?.address ?? OLLAMA.address ?? "");
  const [key, setKey] = useState<string>();
  const [context, setContext] = useState("");
  const [choices, setChoices] = useState<Choice[]>(server?.models.map((id) => ({ id, chosen: true })) ?? []);
  const [status, setStatus] = useState<Status>();
  const latest = useRef<object>(undefined);

  const connection: Connection = { id: server?.id, api: (KINDS[kind] ?? OLLAMA).api, address, key };
  const chosen = choices.filter((choice) => choice.chosen);
  const keepsKey = server?.hasKey === true && key === undefined;
  const needsContext = chosen.some(({ id, contextWindow }) => !contextWindow && !server?.models.includes(id));
  const kinds = Object.entries(server ? PROTOCOLS : KINDS).map(([id, { label }]) => [id, label] as const);

  /** Shows how a request goes, unless a later one has replaced it. */
  function report<Result>(text: string, request: Promise<Result>, onResult: (result: Result) => string): void {
    latest.current = request;
    setStatus({ state: "working", text });
    request.then(
      (result) => latest.current === request && setStatus({ state: "done", text: onResult(result) }),
      (error: unknown) => latest.current === request && setStatus({ state: "failed", text: messageOf(error) }),
    );
  }
  const chooseKind = (next: string): void => {
    setKind(next);
    const [before, after] = [KINDS[kind], KINDS[next]];
    if (server) return;
    if (name === "" || name === before?.label) setName(after?.address ? after.label : "");
    if (address === "" || address === before?.address) setAddress(after?.address ?? "");
  };
  const list = (): void =>
    report("Asking the server for its models…", peer.ask(modelServers, "fetch-models", connection), (models) => {
      const isFew = chosen.length === 0 && models.length <= MAX_CHOSEN_AT_FIRST;
      const others = models.filter(({ id }) => chosen.every((choice) => choice.id !== id));
      setChoices([...chosen, ...others.map((model) => ({ ...model, chosen: isFew && !/embed/i.test(model.id) }))]);
      return models.length > 0
        ? `The server has ${counted(models.length, "model")}.`
        : "The server has no models yet. Download or load one there first.";
    });
  const test = (model: string): void =>
    report(
      `Waiting for ${model} to answer…`,
      peer.ask(modelServers, "test", { ...connection, model }),
      (ms) => `${model} answered in ${ms < 1000 ? `${Math.ceil(ms)} ms` : `${(ms / 1000).toFixed(1)} s`}.`,
    );
  const save = (): void => {
    const tokens = needsContext && context.trim() !== "" ? Number(context.replaceAll(/[\s,._]/g, "")) : undefined;
    if (tokens !== undefined && !(Number.isSafeInteger(tokens) && tokens >= 1000))
      return setStatus({ state: "failed", text: "The context window must be a number of tokens, such as 32768." });
    const models = chosen.map(({ id, images, contextWindow = tokens }) => ({ id, images, contextWindow }));
    const edited = { ...connection, name, models, shownModels: server?.models };
    report("Saving…", peer.ask(modelServers, "save", edited), () => {
      close();
      toast(`${name.trim() || "The server"} is ready, with ${counted(models.length, "model")}.`);
      return "";
    });
  };

  return (
    <Dialog title={server ? `Edit ${server.name}` : "Add a model server"}>
      <Form className="model-server-form" ready={status?.state !== "working"} submit={choices.length > 0 ? save : list}>
        <div className="model-server-pair">
          <div className="labelled">
            Kind
            <Select label="Kind" value={kind} options={Object.fromEntries(kinds)} onChange={chooseKind} />
          </div>
          <Field label="Name" maxLength={80} value={name} onChange={setName} />
        </div>
        <Field label="Address" inputMode="url" placeholder="https://…" value={address} onChange={setAddress} />
        <div className="model-server-line">
          <Field
            label="API key"
            type="password"
            placeholder={keepsKey ? "Leave empty to keep the saved key" : "Optional: a key, or $VARIABLE"}
            value={key ?? ""}
            onChange={(text) => setKey(text || undefined)}
          />
          {keepsKey && <Button onClick={() => setKey("")}>Remove the key</Button>}
        </div>
        <div className="model-server-choices">
          <div className="model-server-heading">
            <span className="grow">Models</span>
            <Button
              look={choices.length > 0 ? "plain" : "primary"}
              type={choices.length > 0 ? "button" : "submit"}
              onClick={choices.length > 0 ? list : undefined}
            >
              List the server's models
            </Button>
          </div>
          <ModelChoices choices={choices} onChange={setChoices} />
        </div>
        {needsContext && (
          <Field
            label="Context window, in tokens, as set on the server"
            inputMode="numeric"
            placeholder="128000"
            value={context}
            onChange={setContext}
          />
        )}
        <output className="model-server-status" data-state={status?.state}>
          {status?.state === "working" && <Spinner />}
          {status?.text}
        </output>
        <Dialog.Actions verb={server ? "Save" : "Add"} disabled={chosen.length === 0}>
          <Button className="model-server-test" disabled={!chosen[0]} onClick={() => chosen[0] && test(chosen[0].id)}>
            Test
          </Button>
        </Dialog.Actions>
      </Form>
    </Dialog>
  );
}
