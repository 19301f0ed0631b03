import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Peer } from "../../../machines/protocol/actor.ts";
import { STOPPED } from "../../../machines/protocol/denials.ts";
import type { StepCall } from "../../../machines/protocol/job.ts";
import { part, type ObservedEvent, type TurnStart } from "../../../machines/protocol/kit-part.ts";
import { type AccessLevel, type Outcome, type PromptContent, restricts } from "../../../machines/protocol/prompt.ts";
import { isDisconnected, messageOf, Refusal } from "../../../machines/protocol/refusal.ts";
import type { SandboxEntry, SandboxRequest } from "../../../machines/protocol/sandbox.ts";
import {
  type KitAdditions,
  type ExecutionPolicy,
  type FolderVariables,
  strictestOf,
  type ThreadCall,
  type ToolOffer,
  type ToolResult,
} from "../../../machines/protocol/tools.ts";
import { TAG_VARIABLE } from "../../system/process-tags.ts";
import { builtName } from "./build.ts";
import type { Kit } from "./kit.ts";
import type { Kits } from "./kits.ts";
import type { CallContext } from "./part-link.ts";

const GATE_DEADLINE_MS = 30_000;
const POLICY_DEADLINE_MS = 10_000;
const STAMP_DEADLINE_MS = 10_000;
const VARIABLES_DEADLINE_MS = 60_000;
const STOPPING_DEADLINE_MS = 5000;
/** Tau could not find its processes or Pi's files if a folder changed these. */
const RESERVED_VARIABLES = new Set([TAG_VARIABLE, "PI_CODING_AGENT_DIR", "ELECTRON_RUN_AS_NODE"]);
const TURN_HOOK_DEADLINE_MS = 60_000;
/** This is the same limit that Pi's own tools have. */
const MAX_RESULT_LENGTH = 50_000;

type LogError = (message: string, error: unknown) => void;

/** What threads need of the kits. The simulation has none. */
export interface KitHooks {
  /** A sandbox applies the folder's variables itself, since their PATH may name programs that its agent can write. */
  additionsFor(cwd: string, access: AccessLevel): Promise<KitAdditions>;
  /** The reason to refuse a call, if there is one. */
  gate(call: ThreadCall, context: CallContext): Promise<string | undefined>;
  callTool(call: ThreadCall, context: CallContext): Promise<ToolResult>;
  notifyObservers(observed: ObservedEvent, cwd?: string): void;
  runJobStep(kit: string, call: StepCall): Promise<void>;
  isOn?(kit: string): boolean;
  /** Rejects with the remedy if the sandbox cannot start. */
  openSandbox?(request: SandboxRequest): Promise<SandboxEntry>;
  /** Neither rejects, and both have a deadline. */
  beginTurn?(start: TurnStart, kitOptions?: PromptContent["kitOptions"]): Promise<void>;
  endTurn?(thread: string, cwd: string, outcome?: Outcome): Promise<void>;
}

/** If two kits have a tool of the same name, the later kit is stopped. */
function toolsOf(kits: readonly Kit[]): Map<string, { kit: Kit; offer: ToolOffer }> {
  const tools = new Map<string, { kit: Kit; offer: ToolOffer }>();
  for (const kit of kits) {
    const offers = kit.link?.offers?.tools ?? [];
    const taken = offers.map(({ name }) => tools.get(name)).find(Boolean);
    if (taken) {
      const reason = `The extension ${taken.kit.package.manifest.name} already has a tool named ${taken.offer.name}.`;
      kit.actor.send({ type: "broke", reason });
    } else for (const offer of offers) tools.set(offer.name, { kit, offer });
  }
  return tools;
}

function bounded({ text, ...rest }: ToolResult): ToolResult {
  if (text.length <= MAX_RESULT_LENGTH) return { text, ...rest };
  const kept = text.slice(0, MAX_RESULT_LENGTH).toWellFormed();
  return { text: `${kept}\n\n[Cut after ${MAX_RESULT_LENGTH} of ${text.length} characters.]`, ...rest };
}

/** A gate that fails refuses the call, and stops its kit. */
async function askGate(kit: Kit, call: ThreadCall, context: CallContext): Promise<string | undefined> {
  const { link } = kit;
  const { name } = kit.package.manifest;
  try {
    if (!link) throw new Error("It has stopped.");
    return await link.within(call, context, () => link.peer.ask(part, "gate", call), GATE_DEADLINE_MS);
  } catch (error) {
    if (context.signal.aborted) return STOPPED;
    if (link && link === kit.link && !isDisconnected(error))
      kit.actor.send({ type: "broke", reason: `Its gate failed: ${messageOf(error)}` });
    return `The call was not run, because the extension ${name} could not check it: ${messageOf(error)}`;
  }
}

/** A kit that has stopped is listed with the reason, so only its other failures are logged. */
function kitFailed(logError: LogError, kit: Kit, what: string): (error: unknown) => undefined {
  return (error) => {
    if (!isDisconnected(error)) logError(`The extension ${kit.package.manifest.id} could not ${what}`, error);
  };
}

/** A kit that does not answer counts as having no stamp, so that it delays no thread. */
async function piStampOf(kit: Kit, logError: LogError): Promise<string | undefined> {
  const { permissions, lazy } = kit.package.manifest;
  if (lazy || !permissions.includes("models")) return undefined;
  await kit.settled({ start: true });
  if (!kit.link?.offers?.piStamp) return undefined;
  const late = sleep(STAMP_DEADLINE_MS, undefined, { ref: false });
  return Promise.race([
    kit.link.peer.ask(part, "pi-stamp", {}).catch(kitFailed(logError, kit, "give its Pi stamp")),
    late,
  ]);
}

export class RunningKits implements KitHooks {
  readonly #kits: () => Kits;
  readonly #safe: boolean;
  readonly #logError: LogError;

  constructor(kits: () => Kits, safe: boolean, logError: LogError) {
    this.#kits = kits;
    this.#safe = safe;
    this.#logError = logError;
  }

  async additionsFor(cwd: string, access: AccessLevel): Promise<KitAdditions> {
    const tools = [...toolsOf(await this.#kits().in(cwd)).values()]
      .map(({ offer }) => offer)
      .filter((offer) => (offer.access ?? access) === access);
    const [piParts, policy, variables] = await Promise.all([
      this.piParts(cwd),
      this.policy(cwd),
      access === "sandbox" ? undefined : this.variables(cwd),
    ]);
    return { tools, piParts, policy, variables };
  }

  /** A kit that fails, or does not answer in time, adds nothing. */
  async variables(cwd: string, sandboxedThread?: string): Promise<FolderVariables> {
    const asked = (await this.#kits().in(cwd)).map(async (kit) => {
      if (!kit.link?.offers?.variables) return [];
      const late = Promise.withResolvers<never>();
      const timer = setTimeout(() => late.reject(new Error("It did not answer in time.")), VARIABLES_DEADLINE_MS);
      const added = await Promise.race([kit.link.peer.ask(part, "variables", { cwd, sandboxedThread }), late.promise])
        .catch(kitFailed(this.#logError, kit, `give the variables for ${cwd}`))
        .finally(() => clearTimeout(timer));
      return Object.entries(added ?? {});
    });
    return Object.fromEntries((await Promise.all(asked)).flat().filter(([name]) => !RESERVED_VARIABLES.has(name)));
  }

  async piParts(cwd?: string): Promise<KitAdditions["piParts"]> {
    const kits = (await this.#kits().in(cwd, { start: false })).filter((kit) => kit.on && kit.package.manifest.pi);
    return Promise.all(
      kits.map(async (kit) => ({
        id: kit.package.manifest.id,
        script: kit.built && join(kit.built, builtName("pi")),
        stamp: await piStampOf(kit, this.#logError),
      })),
    );
  }

  /** A kit that may set a policy but cannot be asked counts as setting the strictest one. */
  async policy(cwd: string): Promise<ExecutionPolicy> {
    const asked = (await this.#kits().in(cwd)).map(async (kit): Promise<ExecutionPolicy> => {
      const { link, actor } = kit;
      const { manifest } = kit.package;
      const failed: ExecutionPolicy = {
        network: "loopback",
        reason: `The extension ${manifest.name} could not say what is allowed.`,
      };
      if (manifest.permissions.includes("policy") && actor.getSnapshot().matches("failed")) return failed;
      if (!link?.offers?.policy) return { network: "any" };
      const late = new Promise<ExecutionPolicy>((resolve) => setTimeout(resolve, POLICY_DEADLINE_MS, failed).unref());
      const answer = link.peer.ask(part, "policy", { cwd }).catch(kitFailed(this.#logError, kit, "give its policy"));
      return (await Promise.race([answer, late])) ?? failed;
    });
    return strictestOf(await Promise.all(asked));
  }

  async openSandbox(request: SandboxRequest): Promise<SandboxEntry> {
    const kit = (await this.#kits().in(request.folders[0])).findLast(({ link }) => link?.offers?.sandbox);
    const entry = await kit?.link?.peer.ask(part, "open-sandbox", request);
    if (entry) return entry;
    const remedy = this.#safe ? "Start Tau without safe mode" : "Switch the Sandbox extension on in Settings";
    throw new Refusal(
      "failed",
      `This thread runs in the sandbox, which is not available. ${remedy}, or choose another access level.`,
    );
  }

  async gate(given: ThreadCall, context: CallContext): Promise<string | undefined> {
    const kits = await this.#kits().in(given.cwd);
    const { kit: provider, offer: own } = toolsOf(kits).get(given.name) ?? {};
    const call: ThreadCall = own
      ? {
          ...given,
          kit: provider?.package.manifest.id,
          action: own.runsCommand ? "run" : own.readOnly ? "read" : "other",
        }
      : given;
    if (own?.mode !== undefined && own.mode !== call.mode) return `${call.name} works only in the mode ${own.mode}.`;
    if (own?.access !== undefined && own.access !== call.access)
      return `${call.name} works only at the access level ${own.access}.`;
    if (call.access === "sandbox" && !kits.some(({ link }) => link?.offers?.sandbox))
      return "No tools can run, because this thread uses the sandbox and the sandbox is turned off.";
    const missing = this.#kits().missingGate(call.cwd);
    if (missing !== undefined)
      return `The extension ${missing} checks every call, but it has stopped or changed. No tools can run until the user restarts it, allows it or turns it off.`;
    // The gate that may ask the user comes last, so that nobody is asked about a call that another refuses.
    const gating = kits
      .filter(({ link }) => link?.offers?.gates)
      .toSorted((a, b) => Number(a.link?.offers?.enforcesAccess) - Number(b.link?.offers?.enforcesAccess));
    if (restricts(call.access) && !gating.some(({ link }) => link?.offers?.enforcesAccess)) {
      const why = this.#safe ? "Tau is in safe mode" : "the Access extension is turned off or has stopped";
      return `No tools can run, because the access level "${call.access}" cannot be enforced: ${why}.`;
    }
    for (const kit of gating) {
      const reason = await askGate(kit, call, context);
      if (reason !== undefined) return reason;
    }
    if (call.action !== "read" && call.action !== "search")
      await this.#askTurnHooks(call.cwd, (peer) => peer.ask(part, "before-tool", { thread: call.thread }));
    return undefined;
  }

  async callTool(call: ThreadCall, context: CallContext): Promise<ToolResult> {
    const { kit, offer } = toolsOf(await this.#kits().in(call.cwd)).get(call.name) ?? {};
    const link = kit?.link;
    if (!link) return { text: `No enabled extension provides the tool ${call.name}.`, isError: true };
    const run = (): Promise<ToolResult> => link.within(call, context, () => link.peer.ask(part, "call-tool", call));
    try {
      return bounded(await (offer?.waits ? context.withoutSlot(run) : run()));
    } catch (error) {
      return {
        text: isDisconnected(error)
          ? `The extension ${kit.package.manifest.name} stopped before it answered.`
          : messageOf(error),
        isError: true,
      };
    }
  }

  async #tellObservers(kits: readonly Kit[], observed: ObservedEvent): Promise<void> {
    const tell = async (kit: Kit): Promise<void> => {
      if (kit.link?.offers?.observes)
        await kit.link.peer
          .ask(part, "notify-observers", { observed })
          .catch(kitFailed(this.#logError, kit, `be told of ${observed.type}`));
    };
    await Promise.all(kits.map(tell));
  }

  notifyObservers(observed: ObservedEvent, cwd?: string): void {
    void this.#kits()
      .in(cwd)
      .then((kits) => this.#tellObservers(kits, observed));
  }

  /** Lets the running kits end their processes in order. It never rejects. */
  async hostStopping(): Promise<void> {
    const told = this.#tellObservers(this.#kits().all, { type: "host-stopping" });
    await Promise.race([told, sleep(STOPPING_DEADLINE_MS, undefined, { ref: false })]);
  }

  async runJobStep(id: string, call: StepCall): Promise<void> {
    return (await this.#kits().linkTo(id)).peer.ask(part, "run-step", call);
  }

  isOn(kit: string): boolean {
    return this.#kits().isOn(kit);
  }

  beginTurn(start: TurnStart, kitOptions: PromptContent["kitOptions"]): Promise<void> {
    return this.#askTurnHooks(start.cwd, (peer, kit) =>
      peer.ask(part, "begin-turn", { ...start, options: kitOptions?.[kit] }),
    );
  }

  endTurn(thread: string, cwd: string, outcome?: Outcome): Promise<void> {
    return this.#askTurnHooks(cwd, (peer) => peer.ask(part, "end-turn", { thread, outcome }));
  }

  async #askTurnHooks(cwd: string, ask: (peer: Peer, kit: string) => Promise<void>): Promise<void> {
    const asked = this.#kits()
      .in(cwd)
      .then((kits) =>
        Promise.all(
          kits.flatMap((kit) =>
            kit.link?.offers?.turnHooks
              ? [ask(kit.link.peer, kit.package.manifest.id).catch(kitFailed(this.#logError, kit, "run its turn hook"))]
              : [],
          ),
        ),
      );
    const done = new AbortController();
    await Promise.race([asked, sleep(TURN_HOOK_DEADLINE_MS, undefined, { ref: false, signal: done.signal })]).catch(
      (error: unknown) => this.#logError("The kits' turn hooks could not be run", error),
    );
    done.abort();
  }
}
