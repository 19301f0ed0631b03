import {
  type AccessLevel,
  MAX_PROMPT_LENGTH,
  type Prompt,
  type PromptContent,
  restricts,
} from "../../../machines/protocol/prompt.ts";
import { answerFits } from "../../../machines/protocol/question.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { threadProtocol } from "../../../machines/protocol/thread.ts";
import { type Envelope, serve, type Served } from "../../../transports/served.ts";
import { expandHome } from "../../system/folders.ts";
import { realPathOf } from "../../system/named-files.ts";
import { withFolders, withoutFolder } from "../added-folders.ts";
import { type Fork, treeOf } from "../fork.ts";
import type { KitHooks } from "../platform/hooks.ts";
import type { Journal, Runtime } from "../runtime.ts";
import type { ThreadTable } from "../store/thread-table.ts";
import { checkIsThere } from "./journal-gone.ts";
import { sideAnswer } from "./side-question.ts";
import type { Thread } from "./thread.ts";

export interface HandlerDependencies {
  readonly table: ThreadTable;
  readonly checkModel: (model: string | undefined, cwd: string) => Promise<void> | undefined;
  /** The device that a prompt is from. Refuses one that has been revoked. */
  readonly senderOf: (envelope: Envelope) => string | undefined;
  readonly resolveFolder: (path: string) => string;
  readonly accept: (prompt: Prompt, envelope: Envelope) => void;
  readonly trash: (command: string, closeRuntime: () => Promise<void>) => Promise<void>;
  readonly fork: Fork;
  readonly loaded: (id: string) => Thread | undefined;
}

export function checkTakes(
  { sandboxed, label }: Runtime,
  kits: KitHooks,
  { shell, kitOptions, blocked }: PromptContent,
): void {
  const off = [...Object.keys(kitOptions ?? {}), ...(blocked ? [blocked.kit] : [])].find(
    (kit) => kits.isOn?.(kit) === false,
  );
  if (off) throw new Refusal("invalid", `The prompt needs the extension ${off}, which is off or has stopped.`);
  if (shell && sandboxed)
    throw new Refusal("invalid", `Only Pi runs a command that starts with "!". Ask ${label} to run it instead.`);
}

/** What a thread does with each event that it is sent. */
export function serveThread(thread: Thread, neighbours: HandlerDependencies): Served {
  const { table, checkModel, senderOf, resolveFolder, accept, trash, fork, loaded } = neighbours;
  const { ledger, viewer, backend, lifecycle, deps } = thread;
  const { journal } = thread.runtime;
  const locator = (): string => ledger.record().journal;
  const existing = (): string => checkIsThere(journal, locator());
  const tree = (): NonNullable<Journal["tree"]> => treeOf(deps, thread.runtime.id);
  const rewinding = (): NonNullable<Journal["rewinding"]> => {
    if (!journal.rewinding)
      throw new Refusal("invalid", `${thread.runtime.label} cannot go back to an earlier message.`);
    return journal.rewinding;
  };
  /** The transcript of a runtime's own sub-agent can only be read. */
  const checkIsOwnThread = (): void => {
    if (viewer.view.info.subAgent)
      throw new Refusal(
        "invalid",
        `This is a sub-agent that ${thread.runtime.label} runs by itself. Use its parent, the thread ${ledger.record().parent}.`,
      );
  };
  const tellKits = (type: "stop-asked" | "resume-asked"): void =>
    deps.kits.notifyObservers({ type, thread: thread.id }, ledger.record().cwd);
  /** When the owner resumes a paired device's prompts, they still count as that device's. */
  const pairedSenderOf = (envelope: Envelope): string | undefined =>
    envelope.caller?.access === "owner" ? undefined : senderOf(envelope);
  /** A starting runtime may wait for an answer for ever, and every later operation would wait behind it. */
  const job = <Result>(kind: string, work: () => Promise<Result>): Promise<Result> => {
    const { phase, status } = viewer.view.info;
    checkIsOwnThread();
    if (phase === "starting" && status === "waiting")
      throw new Refusal("busy", "The thread is waiting for an answer. Answer it or stop the thread first.");
    return lifecycle.run(kind, work);
  };
  /** Runs a job that writes to the journal, with no runtime there to write too. */
  const alone = <Result>(kind: string, work: () => Promise<Result>): Promise<Result> =>
    job(kind, async () => {
      if (!thread.resting) throw new Refusal("busy", "The thread is working. Stop it first.");
      await backend.close();
      return work();
    });
  const move = <Result>(work: () => Promise<Result>): Promise<Result> =>
    alone("go-to", async () => {
      const result = await work();
      thread.changedOutside({ force: true });
      ledger.forgetOutcome();
      return result;
    });
  const changeFolders = (change: () => Promise<string[]>): Promise<void> =>
    job("folders", async () => {
      if (!thread.resting)
        throw new Refusal("busy", "You cannot change a thread's folders while it is working. Wait for it, or stop it.");
      const before = ledger.record().addedFolders;
      const folders = await change();
      ledger.setAddedFolders(folders);
      // An idle program could begin a turn by itself, and still write to a folder that was removed.
      if (folders.length < before.length) backend.actor.send({ type: "release" });
    });
  /** Full access only answers the approvals, so it can come during a turn that has them. */
  const passAccessOn = (access: AccessLevel): void => {
    const before = ledger.record().access;
    if (access === before) return;
    if (access === "sandbox" || before === "sandbox") {
      if (thread.resting) return backend.actor.send({ type: "release" });
      throw new Refusal("busy", "The sandbox cannot be turned on or off during a turn. Stop the turn first.");
    }
    if (!thread.runtime.sandboxed) return;
    // An idle program could begin a turn by itself, with the access level that it was started with.
    if (thread.resting) return backend.actor.send({ type: "release" });
    if (access !== "full" || before === "read-only")
      throw new Refusal(
        "busy",
        `${thread.runtime.label} cannot change its access level during a turn. Stop the turn first.`,
      );
  };

  return serve(
    threadProtocol,
    {
      async prompt(content, envelope) {
        checkIsOwnThread();
        checkTakes(thread.runtime, deps.kits, content);
        deps.attachments.check(content.attachments);
        const checking = checkModel(content.model, ledger.record().cwd);
        if (checking) await checking;
        accept({ ...content, id: envelope.id, steer: (thread.runtime.steers && content.steer) || undefined }, envelope);
      },
      "await-prompt": ({ prompt }) => thread.awaitPrompt(prompt),
      "await-settled": ({ except }) => thread.awaitSettled(except),
      "send-now": ({ prompt, ...choices }, envelope) => ledger.sendNow(prompt, pairedSenderOf(envelope), choices),
      withdraw: ({ prompt }) => ledger.withdraw(prompt),
      unblock: ({ prompt }) => ledger.unblock(prompt),
      complete: () => ledger.complete(),
      stop() {
        const { subAgent, parent = "" } = viewer.view.info;
        if (subAgent) return loaded(parent)?.backend.session?.stopSubAgent?.(thread.id);
        tellKits("stop-asked");
        return thread.stopTurn();
      },
      "set-access"({ access }) {
        passAccessOn(access);
        if (restricts(access) && thread.runtime.sharing?.owner(locator()))
          throw new Refusal("busy", "The session is open in a terminal, where Tau cannot restrict its tools.");
        ledger.setAccess(access);
      },
      "add-folder": ({ path, ownFolder }) =>
        changeFolders(() => withFolders(deps, ledger.record(), [resolveFolder(path)], ownFolder)),
      "remove-folder": ({ path }) =>
        changeFolders(async () => withoutFolder(ledger.record(), realPathOf(expandHome(path)))),
      resume(choices, envelope) {
        ledger.resume(envelope.id, pairedSenderOf(envelope), { ...choices, unattended: !envelope.caller });
        tellKits("resume-asked");
      },
      "resume-at-reset"({ enabled }) {
        if (enabled && viewer.view.info.outcome?.resetsAt === undefined) {
          throw new Refusal("invalid", "The thread is not waiting for a limit with a known reset time.");
        }
        ledger.setResumeAtReset(enabled);
      },
      answer({ question, answer, attachments }) {
        const asked = viewer.view.questions.find(({ id }) => id === question);
        if (!asked) throw new Refusal("not-found", "That question was already answered or cancelled.");
        if (typeof answer === "string" && answer.length > MAX_PROMPT_LENGTH)
          throw new Refusal("invalid", "An answer can be up to 4,000,000 characters long.");
        if (!answerFits(asked, answer)) throw new Refusal("invalid", "That is not one of the question's answers.");
        deps.attachments.check(attachments);
        const given =
          typeof answer === "string" && attachments?.length && (asked.freeText || !asked.options)
            ? deps.attachments.named(answer, attachments, thread.calls.sandbox?.attachments)
            : answer;
        if (thread.relayed.close(question, given) || thread.calls.answer(question, given)) return;
        backend.session?.answer(question, given);
        viewer.show({ type: "question-closed", id: question });
      },
      "relay-question": ({ question }) => thread.relayed.ask(question),
      "take-question-back": ({ question }) => void thread.relayed.close(question),
      async "side-question"({ text }) {
        checkIsOwnThread();
        const { answerSideQuestion, label } = thread.runtime;
        if (!answerSideQuestion) throw new Refusal("invalid", `${label} does not support side questions.`);
        const question = { journal: existing(), cwd: ledger.record().cwd, text };
        const asked = backend.session?.answerSideQuestion?.(text) ?? answerSideQuestion(question);
        // An answer that comes too late has been paid for too.
        return sideAnswer(
          asked.finally(() => void thread.countUsage()),
          deps.clock,
        );
      },
      usage: () => thread.countUsage(),

      history: ({ before, long }) => viewer.withCauses(journal.before(existing(), before, long)),
      find: ({ text }) => journal.find(existing(), text),
      "tool-output": ({ call, offset }) => journal.toolOutput(existing(), call, offset),
      image: ({ image }) => journal.image(existing(), image),
      "prompt-at": ({ entry }) => tree().promptAt(existing(), entry),
      tree: () => tree().nodes(existing()),

      rename: ({ title: given, from }) =>
        job("rename", async () => {
          if (from !== undefined && ledger.record().title !== from) return;
          const title = given.replaceAll(/\s+/g, " ").trim();
          checkIsThere(journal, locator());
          backend.lookForOwner({ always: true });
          // While a runtime lives it is the journal's only writer. One that cannot write is closed first.
          try {
            await (backend.session?.rename(title) ?? Promise.reject(new Error("The agent is not running.")));
          } catch (error) {
            if (!thread.resting && backend.session) throw error;
            await backend.close();
            journal.rename(locator(), title);
          }
          table.rename(thread.id, title);
          thread.changedOutside();
        }),
      fork: (to, { id }) => job("fork", () => fork(ledger.record(), to, id)),
      "go-to": ({ entry }) =>
        alone("go-to", async () => {
          const text = await tree().goTo(existing(), entry);
          thread.changedOutside({ force: true });
          ledger.forgetOutcome();
          return { text };
        }),
      "go-back": ({ entry }) =>
        move(async () => {
          const position = rewinding().position(existing(), entry);
          await rewinding().back(existing(), entry);
          return { position };
        }),
      position: ({ entry }) => alone("position", async () => rewinding().position(existing(), entry)),
      "go-forward": ({ position }) => move(() => rewinding().forward(existing(), position)),
      "go-on": (choices, envelope) =>
        alone("go-on", async () => {
          if (!journal.memory) throw new Refusal("invalid", `${thread.runtime.label} already uses this transcript.`);
          journal.memory.startOver(locator());
          thread.changedOutside({ force: true });
          ledger.resume(envelope.id, pairedSenderOf(envelope), choices);
        }),
      async repair() {
        await thread.stopTurn();
        await alone("repair", async () => {
          if (journal.mark(locator()) === undefined) table.setJournal(thread.id, journal.create(ledger.record()));
          journal.mend(locator());
          thread.changedOutside({ force: true });
          ledger.forgetOutcome();
        });
      },
      trash: (_, { id }) => trash(id, () => alone("trash", async () => tellKits("stop-asked"))),
    },
    viewer.feed,
  );
}
