// OpenAI's responses, for Codex.
import { type Dialect, type Message, Reply } from "./reply.ts";

type Part = { text?: string; image_url?: string };
type Tool = { name?: string; type: string; tools?: Tool[] };

interface Body {
  model: string;
  reasoning?: { effort?: string; summary?: string };
  tools?: Tool[];
  input: { type: string; role?: string; content?: Part[]; output?: string | Part[]; tools?: Tool[] }[];
}

class ResponsesReply extends Reply {
  #open: { type: "message" | "reasoning"; id: string; text: string } | undefined;

  say(delta: string): void {
    this.#event("output_text.delta", { item_id: this.#continue("message", delta), delta });
  }

  think(delta: string): void {
    this.#event("reasoning_summary_text.delta", {
      item_id: this.#continue("reasoning", delta),
      delta,
      summary_index: 0,
    });
  }

  /** `namespace.name` calls a tool in a namespace. */
  call(called: string, input: object): void {
    const [name, namespace] = called.split(".").toReversed();
    this.#close();
    const item = { type: "function_call", call_id: `call-${crypto.randomUUID()}`, name, namespace };
    this.#event("output_item.done", { item: { ...item, arguments: JSON.stringify(input) } });
  }

  protected finish(): void {
    this.#close();
    const usage = { input_tokens: this.promptTokens, output_tokens: 200, total_tokens: this.promptTokens + 200 };
    const input_tokens_details = { cached_tokens: 0, cache_write_tokens: this.cacheWriteTokens };
    this.#event("completed", { response: { id: crypto.randomUUID(), usage: { ...usage, input_tokens_details } } });
  }

  #continue(type: "message" | "reasoning", text: string): string {
    if (this.#open?.type !== type) {
      this.#close();
      this.#open = { type, id: `${type}_${crypto.randomUUID()}`, text: "" };
      this.#event("output_item.added", { item: this.#item() });
    }
    this.#open.text += text;
    return this.#open.id;
  }

  #item(): object {
    const { type, id, text } = this.#open!;
    if (type === "reasoning") return { type, id, summary: text ? [{ type: "summary_text", text }] : [] };
    return { type, id, role: "assistant", content: [{ type: "output_text", text }] };
  }

  #close(): void {
    if (this.#open) this.#event("output_item.done", { item: this.#item() });
    this.#open = undefined;
  }

  #event(name: string, data: object): void {
    this.send({ type: `response.${name}`, ...data }, `response.${name}`);
  }
}

const namesOf = (tools: Tool[] = []): string[] =>
  tools.flatMap(({ name, type, tools: inner }) =>
    inner ? namesOf(inner).map((tool) => `${name}.${tool}`) : (name ?? type),
  );

export const responses: Dialect = {
  path: /\/responses/,
  read: ({ model, reasoning, tools, input }: Body) => ({
    model,
    effort: reasoning?.effort,
    thinkingDisplay: reasoning?.summary,
    tools: [tools, ...input.map((item) => item.tools)].flatMap(namesOf),
    messages: input.flatMap(({ role, content, output }): Message[] => {
      if (output)
        return [
          {
            role: "tool",
            text: typeof output === "string" ? output : output.map(({ text }) => text).join(""),
            images: [],
          },
        ];
      const images = content?.flatMap(({ image_url }) => image_url ?? []) ?? [];
      return role ? (content ?? []).flatMap(({ text }) => (text === undefined ? [] : { role, text, images })) : [];
    }),
  }),
  reply: (response) => new ResponsesReply(response),
};
