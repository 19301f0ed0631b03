// The two requests that Tau makes of a model server, each only when the user asks for it.
import { messageOf, Refusal } from "tau/kit";
import { readAtMost } from "tau/kit/host";
import * as z from "zod/mini";
import { shownAddress } from "./address.ts";
import type { Endpoint } from "./models-file.ts";
import { MAX_MODELS, type Model } from "./protocol.ts";

const MAX_REPLY_MB = 16;
const LIST_SECONDS = 15;
/** A local server may have to load the model first. */
const TEST_SECONDS = 120;

/** Servers differ, so a field of another shape counts as missing. */
// oxlint-disable-next-line promise/valid-params -- This is zod's `catch`.
const lenient = <Value>(schema: z.ZodMiniType<Value>) => z.catch(z.optional(schema), undefined);
const size = lenient(z.int().check(z.positive()));
const modelList = z.object({
  data: z.nullable(
    z.array(
      z.object({
        id: z.string(),
        // The context window, as vLLM, OpenRouter, Anthropic and llama.cpp name it.
        max_model_len: size,
        context_length: size,
        max_input_tokens: size,
        meta: lenient(z.object({ n_ctx: size })),
        architecture: lenient(z.object({ input_modalities: z.array(z.string()) })),
      }),
    ),
  ),
});
const errorReply = z.object({ error: z.union([z.string(), z.object({ message: z.string() })]) });

/** Resolves a value as Pi does, except that it runs no command. */
function resolved(value: string, env: NodeJS.ProcessEnv): string {
  if (value.startsWith("!"))
    throw new Refusal("invalid", "This server's key comes from a command, which only Pi runs. Try it in a thread.");
  return value.replaceAll(/\$(?:([$!])|(\w+)|\{(\w+)\})/g, (_, sign?: string, bare?: string, braced?: string) => {
    const found = sign ?? env[bare ?? braced ?? ""];
    if (found === undefined)
      throw new Refusal("invalid", "The key names a variable that your login shell does not set.");
    return found;
  });
}

function parsed(body: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(body));
  } catch {
    // Web pages and proxies answer in HTML. The caller says what it expected.
    return undefined;
  }
}

function adviceFor(status: number): string {
  if (status === 401 || status === 403) return "Check the key.";
  if (status === 404) return "Check the address, the kind of server and the model.";
  return status < 400 ? "It redirects elsewhere, so enter the final address." : "";
}

async function ask(endpoint: Endpoint, env: NodeJS.ProcessEnv, path: string, body?: object): Promise<unknown> {
  const { baseUrl, api, apiKey = "", headers = {} } = endpoint;
  const key = resolved(apiKey, env);
  const own = Object.entries(headers).map(([name, value]) => [name, resolved(value, env)] as const);
  // A server may echo a header's token without its scheme.
  const secrets = [key, ...own.flatMap(([, value]) => [value, value.replace(/^\w+ /, "")]), baseUrl].filter(
    ({ length }) => length > 4,
  );
  const masked = (text: string): string => secrets.reduce((left, secret) => left.replaceAll(secret, "•••"), text);
  const isAnthropic = api === "anthropic-messages";
  const seconds = body ? TEST_SECONDS : LIST_SECONDS;
  const where = shownAddress(baseUrl);
  try {
    const response = await fetch(`${baseUrl.replace(/\/$/, "")}${isAnthropic ? "/v1" : ""}${path}`, {
      method: body ? "POST" : "GET",
      body: JSON.stringify(body),
      headers: {
        "content-type": "application/json",
        ...(isAnthropic ? { "x-api-key": key, "anthropic-version": "2023-06-01" } : { authorization: `Bearer ${key}` }),
        ...Object.fromEntries(own),
      },
      // A redirect would take the key to an address that the user did not enter.
      redirect: "manual",
      signal: AbortSignal.timeout(seconds * 1000),
    });
    const bytes = response.body ? await readAtMost(response.body, MAX_REPLY_MB * 1024 ** 2) : new Uint8Array();
    if (!bytes) throw new Refusal("failed", `${where} answered with more than ${MAX_REPLY_MB} MB.`);
    const reply = parsed(bytes);
    const { error } = errorReply.safeParse(reply).data ?? {};
    if (response.ok && !error) return reply;
    const said = error && `It said: “${masked(typeof error === "string" ? error : error.message).slice(0, 300)}”`;
    const advice = !response.ok && adviceFor(response.status);
    throw new Refusal(
      "failed",
      [`The server answered with status ${response.status}.`, advice, said].filter(Boolean).join(" "),
    );
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const { name, cause } = error as Error & { cause?: NodeJS.ErrnoException };
    if (name === "TimeoutError") throw new Refusal("failed", `${where} did not answer within ${seconds} seconds.`);
    if (cause?.code === "ECONNREFUSED")
      throw new Refusal("failed", `Nothing is listening at ${where}. Start the server, and try again.`);
    throw new Refusal("failed", `${where} could not be reached: ${masked(messageOf(cause ?? error))}`);
  }
}

export async function fetchModels(endpoint: Endpoint, env: NodeJS.ProcessEnv): Promise<Model[]> {
  const path = endpoint.api === "anthropic-messages" ? "/models?limit=1000" : "/models";
  const { data: list } = modelList.safeParse(await ask(endpoint, env, path));
  if (!list)
    throw new Refusal("failed", "The answer is not a list of models. Check the address, or type a model's id.");
  const models = (list.data ?? []).map((model) => ({
    id: model.id,
    contextWindow: model.max_model_len ?? model.context_length ?? model.max_input_tokens ?? model.meta?.n_ctx,
    images: model.architecture?.input_modalities.includes("image"),
  }));
  if (models.length > MAX_MODELS)
    throw new Refusal(
      "failed",
      `The server lists more than ${MAX_MODELS} models. Type the ids of those that you want.`,
    );
  return [...new Map(models.map((model) => [model.id, model])).values()].filter(({ id }) => id !== "");
}

/** The request offers a tool, since a server refuses that for a model that cannot act as an agent. */
export async function testModel(endpoint: Endpoint, env: NodeJS.ProcessEnv, model: string): Promise<void> {
  const messages = [{ role: "user", content: "Say OK." }];
  const tool = { name: "wait", description: "Does nothing." };
  const parameters = { type: "object", properties: {} };
  const { path, body, field } = {
    "openai-completions": {
      path: "/chat/completions",
      body: { messages, max_completion_tokens: 16, tools: [{ type: "function", function: { ...tool, parameters } }] },
      field: "choices",
    },
    "openai-responses": {
      path: "/responses",
      body: { input: messages, max_output_tokens: 16, tools: [{ type: "function", ...tool, parameters }] },
      field: "output",
    },
    "anthropic-messages": {
      path: "/messages",
      body: { messages, max_tokens: 16, tools: [{ ...tool, input_schema: parameters }] },
      field: "content",
    },
  }[endpoint.api];
  const reply = await ask(endpoint, env, path, { model, ...body });
  if (!z.object({ [field]: z.array(z.unknown()) }).safeParse(reply).success)
    throw new Refusal("failed", "The answer is not a model's reply. Check the address and the kind of server.");
}
