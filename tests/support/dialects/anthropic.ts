// Anthropic's messages, for Claude Code.
import type { ServerResponse } from "node:http";
import { type Dialect, type Message, Reply } from "./reply.ts";

type Content = string | { type: string; text?: string; content?: Content; source?: { data: string } }[];

interface Body {
  model: string;
  output_config?: { effort?: string };
  thinking?: { display?: string };
  tools?: { name: string }[];
  messages: { role: string; content: Content }[];
}

const blocksOf = (content: Content = []) => (typeof content === "string" ? [{ type: "text", text: content }] : content);
const imagesOf = (content?: Content) =>
  blocksOf(content).flatMap((block) => ("source" in block ? block.source!.data : []));

class MessagesReply extends Reply {
  readonly #model: string;
  #index = -1;
  #open: string | undefined;
  #called = false;

  constructor(response: ServerResponse, model: string) {
    super(response);
    this.#model = model;
  }

  say(text: string): void {
    this.#add({ type: "text", text: "" }, { type: "text_delta", text });
  }

  think(thinking: string): void {
    this.#add({ type: "thinking", thinking: "", signature: "scripted" }, { type: "thinking_delta", thinking });
  }

  call(name: string, input: object): void {
    this.#called = true;
    const block = { type: "tool_use", id: `toolu_${crypto.randomUUID().replaceAll("-", "")}`, name, input: {} };
    this.#add(block, { type: "input_json_delta", partial_json: JSON.stringify(input) });
  }

  protected finish(): void {
    if (this.#index < 0) this.say("");
    this.#event("content_block_stop", { index: this.#index });
    this.#event("message_delta", {
      delta: this.refuses
        ? { stop_reason: "refusal", stop_details: { type: "refusal", category: "cyber" } }
        : { stop_reason: this.#called ? "tool_use" : "end_turn" },
      usage: { output_tokens: 200 },
    });
    this.#event("message_stop", {});
  }

  #add(block: { type: string } & Record<string, unknown>, delta: object): void {
    if (this.#index < 0) {
      const usage = { input_tokens: this.promptTokens, output_tokens: 0 };
      const id = `msg_${crypto.randomUUID()}`;
      this.#event("message_start", {
        message: { id, type: "message", role: "assistant", model: this.#model, content: [], usage },
      });
    }
    if (this.#open !== block.type || block.type === "tool_use") {
      if (this.#open) this.#event("content_block_stop", { index: this.#index });
      this.#event("content_block_start", { index: ++this.#index, content_block: block });
      this.#open = block.type;
    }
    this.#event("content_block_delta", { index: this.#index, delta });
  }

  #event(type: string, data: object): void {
    this.send({ type, ...data }, type);
  }
}

export const anthropic: Dialect = {
  path: /\/v1\/messages(\?|$)/,
  read: ({ model, output_config, thinking, tools = [], messages }: Body) => ({
    model,
    effort: output_config?.effort,
    thinkingDisplay: thinking?.display,
    tools: tools.map(({ name }) => name),
    messages: messages.flatMap(({ role, content }) => {
      const images = imagesOf(content);
      return blocksOf(content).flatMap((block): Message[] => {
        if (block.type === "tool_result")
          return [
            {
              role: "tool",
              text: blocksOf("content" in block ? block.content : [])
                .map(({ text }) => text)
                .join(""),
              images: imagesOf("content" in block ? block.content : []),
            },
          ];
        // Claude Code adds notes of its own to the user's messages.
        const isOwn = /^(<system-reminder>|\[Image|\[Request interrupted)/.test(block.text ?? "");
        return block.text === undefined ? [] : [{ role: isOwn ? "system" : role, text: block.text.trimEnd(), images }];
      });
    }),
  }),
  reply: (response, { model }) => new MessagesReply(response, model),
};
