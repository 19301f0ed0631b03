import type { Peer } from "../../../machines/protocol/actor.ts";
import { messageOf } from "../../../machines/protocol/refusal.ts";
import { type SessionTarget, workerOwner, workerSession } from "../../../machines/protocol/runtime.ts";
import { serve, type Served } from "../../../transports/served.ts";
import { addUsage } from "../journal/usage.ts";
import { PiAccounts } from "./accounts.ts";
import { type KitBridge, kitExtensions, piParts } from "./kits.ts";
import { LiveSession } from "./live-session.ts";
import { Reporter } from "./reporter.ts";
import { complete, listCommands, listModels } from "./services.ts";
import { SessionEnvironment } from "./session-environment.ts";
import { answerSideQuestion } from "./side-question.ts";

export interface ServedLease extends Served {
  readonly target: () => SessionTarget | undefined;
}

/** Serves one use of this worker: a thread's session, or a single question. */
export function serveLease(
  id: string,
  host: Peer,
  loadBundled: KitBridge["loadBundled"],
  released: () => void,
): ServedLease {
  const environment = new SessionEnvironment(id, (error) =>
    host.send(workerOwner, "crashed", { reason: messageOf(error) }),
  );
  const reporter = new Reporter((events) => host.send(workerOwner, "report", { events }));
  const bridge: KitBridge = { host, reporter, loadBundled };
  const live = new LiveSession(reporter, environment, (target, modes) => kitExtensions(bridge, target, modes));
  const accounts = new PiAccounts((step) => host.send(workerOwner, "sign-in-stepped", { step }));
  const flushed = async (work: Promise<void> | void): Promise<void> => {
    await work;
    reporter.flush();
  };
  const { protocol, handlers } = serve(workerSession.protocol, {
    prepare: (target) => flushed(live.prepare(target)),
    run: ({ prompt }) => live.turn.send({ type: "run", prompt }),
    steer: ({ turn, prompt }) => live.turn.send({ type: "steer", turn, prompt }),
    stop: () => live.turn.send({ type: "stop" }),
    answer: ({ question, answer }) => live.questions.answer(question, answer),
    rename: ({ title }) => flushed(live.rename(title)),
    "add-notice": ({ text }) => flushed(live.addNotice(text)),
    close: () => flushed(live.close("quit")),
    release: async () => ({ isIdle: await live.release().finally(released) }),
    commands: ({ cwd, piParts: parts }) => listCommands(cwd, piParts(bridge, parts)),
    models: ({ cwd, piParts: parts }) => listModels(cwd, piParts(bridge, parts)),
    complete: (request) => complete(request, piParts(bridge, request.piParts)),
    "side-question": (question) => answerSideQuestion(question, () => piParts(bridge, question.piParts), live.current),
    "add-usage": ({ journal, spent }) => flushed(addUsage(journal, spent, live.current?.sessionManager)),
    "sign-in": (request) => accounts.signIn(request),
    "sign-in-answer": ({ prompt, text }) => accounts.answer(prompt, text),
    "sign-out": ({ provider }) => accounts.signOut(provider),
  });
  const inEnvironment = Object.entries(handlers).map(([type, handle]): [string, typeof handle] => [
    type,
    (payload, envelope) => environment.run(() => handle(payload, envelope)),
  ]);
  return { protocol, handlers: Object.fromEntries(inEnvironment), target: () => live.target };
}
