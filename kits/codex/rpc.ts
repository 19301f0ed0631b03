import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { messageOf } from "tau/kit";
import { objectLines } from "../acp/host-api.ts";
import { printOnce } from "../common/host-api.ts";
import type { Notification, Request } from "./wire.ts";

const NO_SUCH_METHOD = -32_601;

interface Message {
  id?: number | string;
  method?: string;
  result?: unknown;
  error?: { message?: string };
}

export interface Listener {
  notified(notification: Notification): void;
  /** `undefined` for a request that Tau does not know. */
  requested(request: Request): Promise<object | undefined>;
}

/** The app server's JSON-RPC, a message on each line. It leaves the `jsonrpc` field out, which libraries insist on. */
export class Rpc {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #waiting = new Map<unknown, PromiseWithResolvers<unknown>>();
  #sent = 0;

  constructor(child: ChildProcessWithoutNullStreams, listener: Listener) {
    this.#child = child;
    objectLines(child.stdout).on("data", (line: string) => {
      try {
        this.#receive(JSON.parse(line) as Message, listener);
      } catch (error) {
        // A torn line is expected, and its error would quote the conversation.
        if (!(error instanceof SyntaxError)) printOnce("A message from Codex could not be handled", error);
      }
    });
  }

  request<Result>(method: string, params: object): Promise<Result> {
    const waiting = Promise.withResolvers<unknown>();
    this.#waiting.set(++this.#sent, waiting);
    this.#write({ id: this.#sent, method, params });
    return waiting.promise as Promise<Result>;
  }

  notify(method: string): void {
    this.#write({ method });
  }

  #write(message: object): void {
    this.#child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  #receive(message: Message, listener: Listener): void {
    const { id, method, result, error } = message;
    if (method === undefined) {
      if (error) this.#waiting.get(id)?.reject(new Error(error.message));
      else this.#waiting.get(id)?.resolve(result);
      this.#waiting.delete(id);
    } else if (id === undefined) listener.notified(message as Notification);
    else {
      const refuse = (why: string): void => this.#write({ id, error: { code: NO_SUCH_METHOD, message: why } });
      listener.requested(message as Request).then(
        (answer) => (answer ? this.#write({ id, result: answer }) : refuse(`Tau does not know ${method}.`)),
        (fault: unknown) => refuse(messageOf(fault)),
      );
    }
  }
}
