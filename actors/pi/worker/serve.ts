import type { ChildProcess } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { Socket } from "node:net";
import { workerOwner, workerSession } from "../../../machines/protocol/runtime.ts";
import { pair } from "../../../transports/pair.ts";
import { only } from "../../../transports/served.ts";
import { streamChannel } from "../../../transports/stream.ts";
import { joinGroupRecords, recordGroup } from "../../system/process-groups.ts";
import { killTagged, TAG_VARIABLE } from "../../system/process-tags.ts";
import { addUsage } from "../journal/usage.ts";
import { PiAccounts } from "./accounts.ts";
import { letExtensionsStartPi } from "./child-pi.ts";
import { type KitBridge, kitExtensions, piParts } from "./kits.ts";
import { LiveSession, WORKER_TAG } from "./live-session.ts";
import { Reporter } from "./reporter.ts";
import { complete, listCommands, listModels } from "./services.ts";
import { answerSideQuestion } from "./side-question.ts";

/** Pi and its extensions start each command in a group of its own. */
function recordChildGroups(): void {
  joinGroupRecords(WORKER_TAG);
  subscribe("child_process", (message) => {
    const { process: child } = message as { process: ChildProcess };
    const tag = process.env[TAG_VARIABLE];
    child.once("spawn", () => child.once("exit", recordGroup(child.pid, tag)));
  });
}

/** Runs Pi for the host at the other end of descriptor 3. Standard output is left to whatever extensions print. */
export function servePi(loadBundled: KitBridge["loadBundled"]): void {
  recordChildGroups();
  letExtensionsStartPi(() => live.target);
  const reporter = new Reporter((events) => host.send(workerOwner, "report", { events }));
  const live = new LiveSession(reporter, (target, modes) => kitExtensions(bridge, target, modes));
  const accounts = new PiAccounts((step) => host.send(workerOwner, "sign-in-stepped", { step }));
  const flushed = async (work: Promise<void> | void): Promise<void> => {
    await work;
    reporter.flush();
  };
  const host = pair(streamChannel(new Socket({ fd: 3 })), {
    closed() {
      // While it is still their parent, it can find even the processes that have lost their tag.
      killTagged(WORKER_TAG, process.pid);
      process.exit();
    },
    failed: (error) => console.error(error),
    directory: only(workerSession, {
      loaded: () => {},
      prepare: (target) => flushed(live.prepare(target)),
      run: ({ prompt }) => live.turn.send({ type: "run", prompt }),
      steer: ({ turn, prompt }) => live.turn.send({ type: "steer", turn, prompt }),
      stop: () => live.turn.send({ type: "stop" }),
      answer: ({ question, answer }) => live.questions.answer(question, answer),
      rename: ({ title }) => flushed(live.rename(title)),
      "add-notice": ({ text }) => flushed(live.addNotice(text)),
      close: () => flushed(live.close("quit")),
      commands: ({ cwd, piParts: parts }) => listCommands(cwd, piParts(bridge, parts)),
      models: ({ cwd, piParts: parts }) => listModels(cwd, piParts(bridge, parts)),
      complete: (request) => complete(request, piParts(bridge, request.piParts)),
      "side-question": (question) =>
        answerSideQuestion(question, () => piParts(bridge, question.piParts), live.current),
      "add-usage": ({ journal, spent }) => flushed(addUsage(journal, spent, live.current?.sessionManager)),
      "sign-in": (request) => accounts.signIn(request),
      "sign-in-answer": ({ prompt, text }) => accounts.answer(prompt, text),
      "sign-out": ({ provider }) => accounts.signOut(provider),
    }),
  });
  const bridge: KitBridge = { host, reporter, loadBundled };
}
