import { mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

const USAGE = {
  input: 100,
  output: 10,
  cacheRead: 0,
  cacheWrite: 0,
  totalTokens: 110,
  cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0.01 },
};

/** Builds a Pi session file, entry by entry. */
export class SessionBuilder {
  readonly id: string = crypto.randomUUID();
  readonly entries: Record<string, unknown>[] = [];
  leaf: string | null = null;
  readonly #time: Date;

  constructor(cwd: string, ageMs = 0) {
    this.#time = new Date(Date.now() - ageMs);
    this.entries.push({ type: "session", version: 3, id: this.id, timestamp: this.#time.toISOString(), cwd });
  }

  add(entry: object): this {
    const id = `e${this.entries.length}`;
    this.entries.push({ type: "message", id, parentId: this.leaf, timestamp: this.#time.toISOString(), ...entry });
    this.leaf = id;
    return this;
  }

  user(text: string): this {
    return this.add({ message: { role: "user", content: text, timestamp: 0 } });
  }

  reply(content: string | object[], fields: object = {}): this {
    const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
    return this.add({
      message: {
        role: "assistant",
        content: blocks,
        api: "openai-completions",
        provider: "scripted",
        model: "first",
        usage: USAGE,
        stopReason: "stop",
        timestamp: 0,
        ...fields,
      },
    });
  }

  tool(name: string, input: object, output: string, fields: object = {}): this {
    const id = `call${this.entries.length}`;
    this.reply([{ type: "toolCall", id, name, arguments: input }], { stopReason: "toolUse" });
    return this.add({
      message: {
        role: "toolResult",
        toolCallId: id,
        toolName: name,
        content: [{ type: "text", text: output }],
        isError: false,
        timestamp: 0,
        ...fields,
      },
    });
  }

  /** Turn n is "Question n", a command, and "Answer n." */
  turns(count: number, filler = ""): this {
    for (let turn = 1; turn <= count; turn++)
      this.user(`Question ${turn}`)
        .tool("bash", { command: `make step${turn}` }, `output ${turn}\n${filler}`)
        .reply(`Answer ${turn}.\n\n${filler}`.trim());
    return this;
  }

  get text(): string {
    return this.entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");
  }

  write(path: string): { id: string; path: string } {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, this.text);
    utimesSync(path, this.#time, this.#time);
    return { id: this.id, path };
  }
}
