// The one fake in journeys: a model on loopback that speaks each agent's provider API and follows a script.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { anthropic } from "./dialects/anthropic.ts";
import { chat } from "./dialects/chat.ts";
import { gemini } from "./dialects/gemini.ts";
import type { Asked, Reply } from "./dialects/reply.ts";
import { responses } from "./dialects/responses.ts";

export interface Request extends Asked {
  /** The last thing that the user said, and the tool results since. */
  readonly prompt: string;
  readonly results: string[];
  /** Without tools it is a side job, such as a summary. */
  readonly hasTools: boolean;
}

export type Script = (request: Request, reply: Reply) => unknown;

function requestOf(asked: Asked): Request {
  const { messages, tools } = asked;
  const at = messages.findLastIndex(({ role }) => role === "user");
  const results = messages
    .slice(at)
    .filter(({ role }) => role === "tool")
    .map(({ text }) => text);
  return {
    ...asked, // Some agents join Tau's record of what they have missed to the prompt.
    prompt: messages[at]?.text.replace(/^.*<\/record>\s*/s, "") ?? "",
    results,
    hasTools: tools.length > 0,
  };
}

/** `use <tool> <json>` calls a tool and reports its result. Anything else is answered with "You said: …". */
const usualScript: Script = ({ prompt, results, hasTools }, reply) => {
  const [, tool, input] = /^use ([\w.]+) (\{.*\})$/s.exec(prompt) ?? [];
  if (!hasTools) reply.say("A scripted summary.");
  else if (results.length > 0) reply.say(`The tool gave: ${results.at(-1)?.slice(0, 200)}`);
  else if (tool && input) reply.call(tool, JSON.parse(input) as object);
  else reply.say(`You said: ${prompt}`);
};

export class ScriptedModel {
  readonly requests: Request[] = [];
  /** The paths of all other requests, such as for an image. */
  readonly fetched: string[] = [];
  /** The Authorization header of each of `requests`. */
  readonly authorizations: (string | undefined)[] = [];
  readonly #scripts = new Map<string | RegExp, Script>();
  readonly #usual: Script;
  readonly #server = createServer((incoming, response) => {
    const { url = "" } = incoming;
    const dialect = [chat, responses, anthropic, gemini].find(({ path }) => path.test(url));
    if (dialect) {
      this.authorizations.push(incoming.headers.authorization);
      return void json(incoming).then(
        (body) => {
          const asked = dialect.read(body as never, url);
          return this.#answer(requestOf(asked), dialect.reply(response, asked, url));
        },
        () => response.destroy(),
      );
    }
    this.fetched.push(url);
    response.writeHead(404).end();
  });

  constructor(usual: Script = usualScript) {
    this.#usual = usual;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  /** What opened or steered each turn, in order. */
  get prompts(): string[] {
    return this.requests
      .filter(({ hasTools, results }) => hasTools && results.length === 0)
      .map(({ prompt }) => prompt);
  }

  on(prompt: string | RegExp, script: Script): void {
    this.#scripts.set(prompt, script);
  }

  /** Answers `prompt` with its first words, and with the rest once the returned function is called. */
  hold(prompt: string): () => void {
    const released = Promise.withResolvers<void>();
    this.on(prompt, async (_, reply) => {
      reply.say("Under way. ");
      await released.promise;
      reply.say("All done.");
    });
    return released.resolve;
  }

  async listen(): Promise<this> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return this;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  async #answer(request: Request, reply: Reply): Promise<void> {
    this.requests.push(request);
    const matching = [...this.#scripts].find(([prompt]) => prompt instanceof RegExp && prompt.test(request.prompt));
    await (this.#scripts.get(request.prompt) ?? matching?.[1] ?? this.#usual)(request, reply);
    reply.end();
  }
}

/** A script that runs one shell command, and then ends the turn. */
export const running =
  (command: string): Script =>
  ({ results }, reply) =>
    results.length > 0 ? reply.say("Done.") : reply.call("bash", { command });
