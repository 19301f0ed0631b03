import type { OutgoingHttpHeaders, ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

export interface Message {
  readonly role: string;
  readonly text: string;
  readonly images: string[];
}

/** What a request says, in any provider's words. */
export interface Asked {
  readonly model: string;
  readonly effort?: string;
  readonly tier?: string;
  /** How the model is asked to show its thinking. */
  readonly thinkingDisplay?: string;
  readonly messages: Message[];
  readonly tools: string[];
}

/** One provider's API. */
export interface Dialect {
  readonly path: RegExp;
  read(body: never, url: string): Asked;
  reply(response: ServerResponse, asked: Asked, url: string): Reply;
}

export abstract class Reply {
  promptTokens = 1000;
  /** The part of `promptTokens` that was written to the cache. Only Codex's dialect sends it. */
  cacheWriteTokens = 0;
  /** The model declines to answer. Only Claude Code's dialect sends it. */
  refuses = false;
  protected readonly response: ServerResponse;

  constructor(response: ServerResponse) {
    this.response = response;
  }

  abstract say(text: string): void;
  abstract think(text: string): void;
  abstract call(name: string, input: object): void;
  protected abstract finish(): void;

  async stream(text: string, pauseMs: number, pieceLength = 8): Promise<void> {
    for (let at = 0; at < text.length && !this.response.destroyed; at += pieceLength) {
      this.say(text.slice(at, at + pieceLength));
      await sleep(pauseMs);
    }
  }

  /** Call it before the reply's first words. */
  setHeaders(headers: Record<string, string | number>): void {
    for (const [name, value] of Object.entries(headers)) this.response.setHeader(name, value);
  }

  fail(status: number, message: string, more: object = {}, headers: OutgoingHttpHeaders = {}): void {
    this.response
      .writeHead(status, { "content-type": "application/json", ...headers })
      .end(JSON.stringify({ error: { message, ...more } }));
  }

  /** Call it before anything is said. */
  setHeader(name: string, value: string): void {
    this.response.setHeader(name, value);
  }

  /** Drops the connection in mid-stream, once what was said has left. */
  cut(): Promise<void> {
    return new Promise((done) => this.response.write("\n", () => done(void this.response.destroy())));
  }

  end(): void {
    if (this.response.writableEnded) return;
    this.finish();
    this.response.end();
  }

  protected send(data: object | string, event?: string): void {
    if (!this.response.headersSent) this.response.writeHead(200, { "content-type": "text/event-stream" });
    this.response.write(
      `${event ? `event: ${event}\n` : ""}data: ${typeof data === "string" ? data : JSON.stringify(data).replaceAll("\u2028", "\\u2028")}\n\n`,
    );
  }
}
