import type { AgentSession, InlineExtension } from "@earendil-works/pi-coding-agent";
import { withoutSecrets } from "../../../machines/host/secrets.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import type { SideQuestion, SideReply } from "../../../machines/protocol/runtime.ts";
import { Modes } from "./modes.ts";
import { pi } from "./sdk.ts";
import { createServices, type PiModel } from "./services.ts";
import { loadEntries } from "./session-file.ts";
import { storedTrust } from "./trust.ts";

const INSTRUCTIONS =
  "This is a side question from the user. Answer it briefly from the conversation so far. Do not call tools, and do not continue any task.";

/** Opens the session in memory, so that the question is not written to its file. */
async function copyOf({ journal, cwd }: SideQuestion, fromKits: readonly InlineExtension[]): Promise<AgentSession> {
  const services = await createServices(cwd, storedTrust(cwd) === true, new Modes(), fromKits);
  const sessionManager = pi.SessionManager.inMemory(cwd, undefined, loadEntries(journal));
  return (await pi.createAgentSessionFromServices({ services, sessionManager })).session;
}

/** Pi closes the provider's connections by session id, and the thread itself may have started in this process meanwhile. */
function disposeCopy(copy: AgentSession): void {
  copy.sessionManager.newSession();
  copy.dispose();
}

/** Asks the session's model once. `open` is the session, if this process has it. No tool is run. */
export async function answerSideQuestion(
  question: SideQuestion,
  fromKits: () => readonly InlineExtension[],
  open?: AgentSession,
): Promise<SideReply> {
  const session = open ?? (await copyOf(question, fromKits()));
  using _copy = open ? undefined : { [Symbol.dispose]: () => disposeCopy(session) };
  const model = session.model as PiModel | undefined;
  const { modelRuntime, extensionRunner, agent } = session;
  if (!model) throw new Refusal("failed", "The thread has no model. Add a provider under Settings → Providers.");
  // Extensions may take things out of what the model sees.
  const known = await agent.convertToLlm(await extensionRunner.emitContext([...session.messages]));
  const asked = [INSTRUCTIONS, question.text].map((text) => ({
    role: "user" as const,
    content: text,
    timestamp: Date.now(),
  }));
  const reply = await modelRuntime.completeSimple(model, { messages: [...known, ...asked] });
  const { content, errorMessage, provider, usage } = reply;
  await modelRuntime.settleCredentialWrites();
  return {
    text: content.map((block) => (block.type === "text" ? block.text : "")).join(""),
    failure: errorMessage && withoutSecrets(errorMessage, [(await modelRuntime.getAuth(model))?.auth.apiKey]),
    spent: usage.totalTokens > 0 ? { provider, model: reply.model, usage } : undefined,
  };
}
