import { readFile } from "node:fs/promises";
import { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type AvailableCommand,
  client,
  type ClientContext,
  type ContentBlock,
  type PromptResponse,
  type InitializeResponse,
  type McpServer,
  ndJsonStream,
  PROTOCOL_VERSION,
  RequestError,
} from "@agentclientprotocol/sdk";
import { Prompt } from "tau/kit";
import { startupFor } from "./added-folders.ts";
import { Choices, type Offered } from "./choices.ts";
import { DroppedUpdates } from "./dropped-updates.ts";
import { type AgentHost, type AgentPrompt, conversationLost, type Driver, signedOut, tooOld } from "./host-api.ts";
import { extrasFor } from "./presets.ts";
import { needsSignIn, reasonOf, TurnReporter } from "./turn.ts";

/** An agent lists its commands some time after a session opens, or never. */
const COMMANDS_WAIT_MS = 2000;
/** Some agents answer `session/load` first, and play the history back afterwards. */
const REPLAY_QUIET_MS = 250;

/** Any agent that speaks the Agent Client Protocol. */
export class AcpAgent implements Driver {
  readonly #host: AgentHost;
  readonly #reporter: TurnReporter;
  readonly #agent: ClientContext;
  readonly #usersServers: readonly McpServer[];
  readonly #commands = Promise.withResolvers<AvailableCommand[]>();
  #greeted: InitializeResponse = { protocolVersion: PROTOCOL_VERSION };
  #session: { id: string; choices: Choices } | undefined;
  /** The added folders that the next prompt has to name, since the agent knows of them in no other way. */
  #untoldFolders: string | undefined;
  #updates = 0;
  #stopping = false;

  constructor(host: AgentHost) {
    this.#host = host;
    const reporter = (this.#reporter = new TurnReporter(host));
    const { args, env, mcpServers = [], signInLink } = extrasFor(host.launch);
    this.#usersServers = mcpServers;
    const forFolders = startupFor(host.launch);
    this.#untoldFolders = forFolders.tellsModel ? undefined : host.launch.thread?.aboutAddedFolders;
    const child = host.spawn([...args, ...forFolders.args], { ...env, ...forFolders.env });
    // During a sign-in, an agent prints the page that it has tried to open.
    child.stderr.on("data", (text: string) => {
      const [url] = /https:\/\/\S+/.exec(text) ?? [];
      if (url) host.note({ text: "If the sign-in page did not open, use this link.", url });
    });
    child.stdout.on("data", (bytes: Buffer) => {
      const url = signInLink?.exec(bytes.toString())?.[1];
      if (url)
        host.note({ text: "If the sign-in page did not open, use this link on the computer that runs Tau.", url });
    });
    const stream = ndJsonStream(
      Writable.toWeb(child.stdin),
      Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>,
    );
    const dropped = new DroppedUpdates();
    this.#agent = client()
      .onRequest("session/request_permission", ({ params }) => (reporter.take(), reporter.calls.permit(params)))
      .onNotification("session/update", ({ params }) => {
        const { sessionId, update } = params;
        dropped.delivered(params);
        this.#updates++;
        if (update.sessionUpdate === "available_commands_update") this.#commands.resolve(update.availableCommands);
        else if (sessionId === this.#session?.id) reporter.follow(update);
      })
      .onRequest("*", ({ method, params }) => {
        const answer = reporter.followOther(method, params);
        if (!answer) throw RequestError.methodNotFound(method);
        return answer;
      })
      .onNotification("*", async ({ method, params }) => {
        const shown = dropped.toShow(method, params);
        if (shown) await reporter.followOther(method, shown.params);
      })
      .connect({ ...stream, readable: stream.readable.pipeThrough(dropped.stream) }).agent;
  }

  async greet(): Promise<{ version?: string }> {
    const { label, tauVersion: version } = this.#host.launch;
    const clientInfo = { name: "tau", title: "Tau", version };
    this.#greeted = await this.#agent.request("initialize", { protocolVersion: PROTOCOL_VERSION, clientInfo });
    const { protocolVersion, agentInfo } = this.#greeted;
    if (protocolVersion !== PROTOCOL_VERSION)
      throw tooOld(
        `${label} speaks version ${protocolVersion} of the protocol, and Tau version ${PROTOCOL_VERSION}. Update whichever is older.`,
      );
    return { version: agentInfo?.version };
  }

  async open(): Promise<string> {
    const { launch } = this.#host;
    const { conversation, mcp } = launch.thread ?? {};
    const { mcpCapabilities, sessionCapabilities, loadSession } = this.#greeted.agentCapabilities ?? {};
    const headers = [{ name: "Authorization", value: `Bearer ${mcp?.token}` }];
    const mcpServers: McpServer[] =
      mcp && mcpCapabilities?.http ? [{ type: "http", name: "tau", url: mcp.url, headers }] : [];
    for (const server of this.#usersServers)
      if (server.name !== "tau" && (!("type" in server) || mcpCapabilities?.[server.type])) mcpServers.push(server);
    const additionalDirectories = sessionCapabilities?.additionalDirectories
      ? launch.thread?.addedFolders.slice()
      : undefined;
    if (additionalDirectories) this.#untoldFolders = undefined;
    const where = { cwd: launch.cwd, additionalDirectories, mcpServers };
    if (conversation && !sessionCapabilities?.resume && !loadSession)
      throw conversationLost("It does not keep conversations after it exits.");
    try {
      const method = sessionCapabilities?.resume ? "session/resume" : "session/load";
      const opened: Offered & { sessionId: string } = conversation
        ? {
            ...(await this.#agent.request<Offered>(method, { ...where, sessionId: conversation })),
            sessionId: conversation,
          }
        : await this.#agent.request("session/new", where);
      for (
        let seen = -1;
        conversation && method === "session/load" && seen !== this.#updates;
        await sleep(REPLAY_QUIET_MS)
      )
        seen = this.#updates;
      this.#session = { id: opened.sessionId, choices: new Choices(this.#agent, opened.sessionId, opened, launch) };
      return opened.sessionId;
    } catch (error) {
      if (needsSignIn(error)) throw signedOut(reasonOf(error));
      // The protocol has no code of its own for a session that is not there.
      throw conversation && error instanceof RequestError
        ? conversationLost(`It says: ${reasonOf(error)}`)
        : new Error(reasonOf(error));
    }
  }

  async run(given: AgentPrompt): Promise<void> {
    const { text, images } = given;
    const context = Prompt.isCommand(text) ? undefined : given.context;
    if (!this.#session) return;
    const { id: sessionId, choices } = this.#session;
    this.#stopping = false;
    if (images.length > 0 && !this.#takesImages) throw new Error(`${this.#host.launch.label} does not accept images.`);
    const pictures = images.map(async ({ path, mime }): Promise<ContentBlock> => ({
      type: "image",
      mimeType: mime,
      data: await readFile(path, "base64"),
    }));
    const folders = Prompt.isCommand(text) ? undefined : this.#untoldFolders;
    const texts = [folders ? `${folders}\n\n` : [], context ?? [], text]
      .flat()
      .map((part): ContentBlock => ({ type: "text", text: part }));
    const prompt = [...(await Promise.all(pictures)), ...texts];
    await choices.apply(given).catch((error: unknown) => Promise.reject(new Error(reasonOf(error))));
    if (this.#stopping) return this.#host.report({ type: "ended", outcome: { kind: "stopped" } });
    if (folders) this.#untoldFolders = undefined;
    this.#reporter.begin(given.id, choices, context === undefined);
    this.#send(sessionId, prompt);
  }

  #send(sessionId: string, prompt: ContentBlock[]): void {
    const finish = (response: PromptResponse): void => {
      const text = this.#stopping ? undefined : this.#reporter.followUp(response);
      if (text === undefined) this.#reporter.end(response);
      else this.#send(sessionId, [{ type: "text", text }]);
    };
    this.#agent.request("session/prompt", { sessionId, prompt }).then(
      // The end is reported later, since the SDK delivers a response ahead of the updates that preceded it.
      (response) => setImmediate(finish, response),
      // Any other failure means that the process has ended, which is reported separately.
      (error: unknown) =>
        error instanceof RequestError && setImmediate(() => this.#reporter.fail(error, this.#stopping)),
    );
  }

  async interrupt(): Promise<void> {
    this.#stopping = true;
    if (this.#session && this.#reporter.running)
      await this.#agent.notify("session/cancel", { sessionId: this.#session.id });
  }

  async describe(): ReturnType<Driver["describe"]> {
    await this.open();
    const listed = this.#session?.choices.catalog(this.#takesImages) ?? { models: [], modes: [] };
    return { ...listed, signsOut: Boolean(this.#greeted.agentCapabilities?.auth?.logout) };
  }

  async commands(): ReturnType<Driver["commands"]> {
    await this.open();
    const listed = await Promise.race([this.#commands.promise, sleep(COMMANDS_WAIT_MS, [])]);
    return listed.map(({ name, description }) => ({ name, description, source: "runtime" }));
  }

  async signIn(): Promise<void> {
    const { label } = this.#host.launch;
    const methods =
      this.#greeted.authMethods?.filter((method) => !("type" in method) || method.type !== "terminal") ?? [];
    const options = methods.map(({ name }) => name);
    const picked =
      options.length > 1
        ? await this.#host.ask({ kind: "select", title: `How should ${label} sign in?`, options })
        : options[0];
    const method = methods.find(({ name }) => name === picked);
    if (!method) throw new Error(`${label} signs in only from its own command line.`);
    this.#host.note({
      text: method.description ?? `${label} is signing in. It may open a browser on the computer that runs Tau.`,
    });
    await this.#agent
      .request("authenticate", { methodId: method.id })
      .catch((error: unknown) => Promise.reject(new Error(reasonOf(error))));
  }

  async signOut(): Promise<void> {
    await this.#agent.request("logout", {});
  }

  get #takesImages(): boolean {
    return this.#greeted.agentCapabilities?.promptCapabilities?.image === true;
  }
}
