import { Approval, modelsOf, Prompt, readOnce, Refusal, threadAt } from "tau/kit";
import { services } from "tau/kit/host";
import type { Call } from "../common/host-api.ts";
import { inWorktree } from "../workspace/protocol.ts";
import { lowerOf } from "./access.ts";
import { type Definition, definitionsIn } from "./definitions.ts";
import { destinationOf, GUEST } from "./destination.ts";
import { isClaudeName, modelNamed } from "./model-names.ts";
import { priority } from "./protocol.ts";
import { type Settings, settingsIn } from "./settings.ts";
import { ceilingUnder } from "./tool-limits.ts";
import type { InputOf } from "./tools.ts";
import { costNote, type AgentTrees } from "./trees.ts";
import { taskFor } from "./words.ts";

/** Ends a loop of agents whose runtime names no cost. */
const MAX_AGENTS_EVER = 500;

export function nameFrom(given: string): string {
  const kept = given
    .normalize()
    .replaceAll(/[^\p{L}\p{M}\p{N}_.-]+/gu, " ")
    .trim();
  return kept.slice(0, 60).toWellFormed().trim() || "agent";
}

/** The limits of a thread's tree are those of the thread at its top. */
export async function limitsOver(trees: AgentTrees, { thread, cwd }: Call): Promise<Settings & { home: string }> {
  const home = trees.get(thread)?.record.home ?? cwd;
  return { ...(await settingsIn(trees.peer, home)), home };
}

export function checkRoom(trees: AgentTrees, thread: string, { maxAgents, maxCost }: Settings): void {
  const root = trees.rootOf(thread);
  if (trees.costUnder(root) >= maxCost) throw new Refusal("forbidden", costNote(maxCost));
  if (trees.below(root).filter(({ resting }) => !resting).length >= maxAgents)
    throw new Refusal("busy", `At most ${maxAgents} sub-agents of a thread work at once. Wait for one to end.`);
}

async function definitionNamed(trees: AgentTrees, cwd: string, name: string): Promise<Definition> {
  const { byName, unusable } = await definitionsIn(trees.peer, cwd);
  const found = byName.get(name);
  if (found) return found;
  const known = byName.size > 0 ? `There are: ${[...byName.keys()].join(", ")}.` : "There are none.";
  throw new Refusal("not-found", unusable.get(name) ?? `There is no agent definition "${name}". ${known}`);
}

/** A name whose agent has ended gets a number. One that still works is most likely being started a second time. */
function freeName(trees: AgentTrees, thread: string, wanted: string): string {
  const taken = new Map(trees.agentsOf(thread).map((agent) => [agent.record.name, agent]));
  if (taken.get(wanted)?.resting === false)
    throw new Refusal("busy", `"${wanted}" has a task already. Wait for it, message it, or choose another name.`);
  let name = wanted;
  for (let copy = 2; taken.has(name); copy++) name = `${wanted}-${copy}`;
  return name;
}

/** A name that only Claude Code knows means no model at all where none of Claude's is set up. */
async function modelFor(
  trees: AgentTrees,
  runtime: string,
  name?: string,
  parentModel?: string,
): Promise<string | undefined> {
  if (name === undefined || name.includes("/")) return name;
  const { models } = await trees.peer.ask(modelsOf(runtime), "refresh", {});
  const keys = models.map(({ key }) => key);
  return modelNamed(name, keys, parentModel) ?? (isClaudeName(name) ? undefined : name);
}

async function gatesSeeEveryCall({ peer }: AgentTrees, runtime: string): Promise<boolean> {
  if (runtime === "pi") return true;
  return (await peer.ask(services, "programs", {})).some(({ id, program }) => id === runtime && program.gated);
}

export async function spawn(trees: AgentTrees, call: Call<InputOf<"spawn">>): Promise<string> {
  const { thread, cwd, input, signal } = call;
  const limits = await limitsOver(trees, call);
  if (trees.lineOf(thread).length > limits.maxDepth)
    throw new Refusal("forbidden", `Sub-agents go at most ${limits.maxDepth} deep here. Do the work yourself.`);
  // Their sub-agents would be hidden from the parent, and outside its limits.
  if (thread.startsWith(GUEST))
    throw new Refusal("forbidden", "A sub-agent from another machine starts none of its own. Do the work yourself.");
  const defined: Partial<Definition> = input.definition ? await definitionNamed(trees, cwd, input.definition) : {};
  const readParent = async () => (await readOnce(trees.peer, threadAt(thread))).info;
  let parent = await readParent();
  const runtime = input.runtime || defined.runtime || parent.runtime;
  // A model's name means nothing to another runtime.
  const named = !input.model && (defined.runtime ?? runtime) === runtime ? defined.model : undefined;
  const ownModel = await modelFor(trees, runtime, named, parent.model);
  const source = ownModel ? { ...defined, model: ownModel } : runtime === parent.runtime ? parent : undefined;
  const model = input.model || source?.model;
  const thinking = defined.thinking ?? (input.model ? undefined : source?.thinking);
  const wantedHost = input.machine || defined.machine;
  // It also gets a worktree when `auto` chooses this computer, so that what it can touch does not depend on the load.
  const ownFolder = wantedHost !== undefined || (input.worktree ?? defined.worktree ?? false);

  // The tool counts as reading, since its child is held to the parent's access. Making a worktree is not.
  const own = await trees.ceiling(parent, { runtime: parent.runtime, ownFolder: false });
  if (ownFolder && own === "read-only")
    throw new Refusal("forbidden", "This thread may only read, so it cannot make a worktree.");
  const remote = wantedHost ? await destinationOf(trees.peer, wantedHost, cwd, { runtime, model }) : undefined;
  if (ownFolder && own !== "full") {
    const card = Approval.card(
      remote
        ? `Send the project to ${remote.name}, and have "${nameFrom(input.name)}" work there?`
        : `Create a worktree for "${nameFrom(input.name)}" and run the project's setup script there?`,
      "code",
      [input.task],
    );
    if ((await call.ask(card)) !== true)
      throw new Refusal("forbidden", `The user did not allow ${remote ? "another machine" : "a worktree"}.`);
    parent = await readParent();
  }

  const wanted = lowerOf(
    input.access ?? defined.access ?? (parent.access === "full" ? "full" : "default"),
    defined.access ?? "full",
  );
  const toolLimits = [...(trees.get(thread)?.record.toolLimits ?? []), ...(defined.limit ? [defined.limit] : [])];
  const isChecked = toolLimits.length > 0 && !remote && (await gatesSeeEveryCall(trees, runtime));
  const limited = lowerOf(wanted, ceilingUnder(toolLimits, isChecked));
  const access = lowerOf(limited, await trees.ceiling(parent, { runtime, ownFolder }));
  const levels = [defined.priority ?? limits.priority, trees.get(thread)?.record.priority];
  const level = priority.options.findLast((option) => levels.includes(option)) ?? "low";

  // Nothing is awaited from here to the order, so calls made at once cannot pass a limit together, nor outlive a stop.
  signal.throwIfAborted();
  checkRoom(trees, thread, limits);
  if (trees.below(trees.rootOf(thread)).length >= MAX_AGENTS_EVER)
    throw new Refusal("forbidden", `A thread starts at most ${MAX_AGENTS_EVER} sub-agents. Message one that it has.`);
  const name = freeName(trees, thread, nameFrom(input.name));
  const shared = { parent: thread, runtime, model, priority: level };
  const agent = trees.create({
    ...shared,
    id: (remote ? GUEST : "") + crypto.randomUUID(),
    home: limits.home,
    name,
    task: Prompt.titleOf(input.task),
    ownFolder,
    toolLimits: toolLimits.length > 0 ? toolLimits : undefined,
    remote,
    spawnedAt: trees.clock.now(),
    elapsedMs: 0,
    spent: { cost: 0, covered: 0, tokens: 0 },
  });
  const text = taskFor(name, input.task, defined.instructions);
  await agent.order({
    launch: {
      ...shared,
      cwd,
      addedFolders: remote ? undefined : call.addedFolders,
      access,
      title: name,
      text,
      thinking,
      ownFolder: ownFolder ? inWorktree() : undefined,
    },
  });
  return [
    `Started "${name}" on ${runtime}.`,
    named && !ownModel && `It does not use the model "${named}", which is not set up there.`,
    access === limited && limited !== wanted && `Its access is "${access}", to keep it to its definition's tools.`,
    access !== limited && `Its access is "${access}", since it cannot have more than you.`,
    ownFolder &&
      `It works in ${remote ? `a copy on ${remote.name}` : agent.record.cwd}, which lacks your uncommitted changes.`,
    remote && call.addedFolders.length > 0 && "It does not have your added directories.",
    remote && "Its own come back as a branch.",
  ]
    .filter(Boolean)
    .join(" ");
}
