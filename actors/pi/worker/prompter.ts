import { readFile } from "node:fs/promises";
import type { AgentSession } from "@earendil-works/pi-coding-agent";
import { COMPACT } from "../../../machines/protocol/prompt.ts";
import type { DeliveredPrompt } from "../../../machines/protocol/runtime.ts";
import { CUSTOM, type Entry, PROMPT_FIELD, textOf } from "../journal/entries.ts";
import { modelOf } from "./choice.ts";
import { runShortcut, SHORTCUT } from "./shortcuts.ts";
import type { ItemStream } from "./stream.ts";

type ThinkingLevel = AgentSession["thinkingLevel"];

interface Expected {
  readonly id: string;
  readonly matchesEntry: (entry: Entry) => boolean;
}

async function runShell(session: AgentSession, text: string, stream: ItemStream): Promise<void> {
  const excludeFromContext = text.startsWith("!!");
  const command = text.replace(/^!!?/, "").trim();
  const showOutput = stream.beginShell(command);
  const taken = await session.extensionRunner.emitUserBash({
    type: "user_bash",
    command,
    excludeFromContext,
    cwd: session.sessionManager.getCwd(),
  });
  if (taken?.result) session.recordBashResult(command, taken.result, { excludeFromContext });
  else await session.executeBash(command, showOutput, { excludeFromContext, operations: taken?.operations });
}

/** Hands prompts to Pi, and marks the entry that each one becomes with its id. */
export class Prompter {
  #expected: Expected[] = [];

  tag(entry: Entry, turn: string): void {
    const index = this.#expected.findIndex(({ matchesEntry }) => matchesEntry(entry));
    if (index < 0) return;
    entry[PROMPT_FIELD] = this.#expected.splice(index, 1)[0]?.id;
    if (entry[PROMPT_FIELD] !== turn) entry.tauSteered = true;
  }

  /** What Pi has not taken up by the end of a turn stays in the host's queue, and only there. */
  takeBack(session: { clearQueue(): unknown }): void {
    if (this.#expected.length > 0) session.clearQueue();
    this.#expected = [];
  }

  /** Resolves when Pi has queued the prompt or has run it to its end. */
  async deliver(session: AgentSession, prompt: DeliveredPrompt, stream: ItemStream): Promise<void> {
    const { id, text } = prompt;
    const expect = (matchesEntry: Expected["matchesEntry"]): void => void this.#expected.push({ id, matchesEntry });
    const recordCommand = (): void => {
      expect((entry) => entry.customType === CUSTOM.command);
      session.sessionManager.appendCustomEntry(CUSTOM.command, { text });
    };
    const compaction = COMPACT.exec(text);
    if (prompt.shell || compaction || !session.isStreaming) await session.waitForIdle();
    await this.#choose(session, prompt);
    if (prompt.shell) {
      recordCommand();
      return runShell(session, text, stream);
    }
    if (text.startsWith(SHORTCUT)) {
      recordCommand();
      return runShortcut(session, text);
    }
    if (!modelOf(session)) {
      throw new Error(
        "No model is set up. Add a provider or a local model server in Tau's Settings → Providers; `tau doctor` says more.",
      );
    }

    if (compaction) {
      recordCommand();
      await session.compact(compaction[1]);
      return;
    }
    if (prompt.continuation) {
      expect((entry) => entry.customType === CUSTOM.continuation);
      return session.sendCustomMessage(
        { customType: CUSTOM.continuation, content: text, display: true },
        { triggerTurn: true },
      );
    }
    // An extension's command leaves no message, and is recorded first so that a crash cannot run it twice.
    const isCommand =
      text.startsWith("/") && session.extensionRunner.getCommand(text.slice(1).split(" ", 1)[0] ?? "") !== undefined;
    if (isCommand) recordCommand();
    const images = prompt.images.map(async ({ path, mime }) => ({
      type: "image" as const,
      mimeType: mime,
      data: await readFile(path, "base64"),
    }));
    await session.prompt(text, {
      images: images.length > 0 ? await Promise.all(images) : undefined,
      streamingBehavior: "steer",
      preflightResult(disposition) {
        // Extensions and templates may have rewritten the text, so the queued form is the one to look for.
        const queued = session.getSteeringMessages().at(-1);
        if (disposition === "started") expect(({ message }) => message?.role === "user");
        else if (disposition === "queued")
          expect(({ message }) => message?.role === "user" && textOf(message.content) === queued);
        else if (!isCommand) recordCommand();
      },
    });
  }

  async #choose(session: AgentSession, { model: key, thinking }: DeliveredPrompt): Promise<void> {
    if (key !== undefined && key !== modelOf(session)) {
      const slash = key.indexOf("/");
      const model = session.modelRuntime.getModel(key.slice(0, slash), key.slice(slash + 1));
      if (!model) throw new Error(`Pi has no model ${key}.`);
      await session.setModel(model, { persist: false });
    }
    if (thinking !== undefined) session.setThinkingLevel(thinking as ThinkingLevel, { persist: false });
  }
}
