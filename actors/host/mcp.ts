import type { IncomingMessage, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import {
  type ChildVerdict,
  GATE_SUFFIX,
  type McpEntry,
  type ToolOffer,
  type ToolRequest,
  toolRequest,
  type ToolResult,
} from "../../machines/protocol/tools.ts";
import { digest, newSecret } from "./store/devices.ts";

/** One thread's tools. `call` passes the gates first. */
export interface ToolSource {
  list(): Promise<readonly ToolOffer[]>;
  call(name: string, input: string): Promise<ToolResult>;
  /** For a call of a Pi that an extension has started. `gone` aborts if that Pi no longer waits. */
  gateChild(request: ToolRequest, gone: AbortSignal): Promise<ChildVerdict>;
}

const MCP_PATH = "/mcp";
export const MCP_PATHS: ReadonlySet<string | undefined> = new Set([MCP_PATH, MCP_PATH + GATE_SUFFIX]);
const MAX_CALL_BYTES = 16 * 1024 * 1024;

async function answerChild(source: ToolSource, request: IncomingMessage, response: ServerResponse): Promise<void> {
  if (!(Number(request.headers["content-length"]) <= MAX_CALL_BYTES))
    return void response.writeHead(413).end("A call can be up to 16 MiB long.\n");
  const gone = new AbortController();
  response.on("close", () => gone.abort());
  const [body] = await Promise.allSettled([json(request)]);
  const call = body.status === "fulfilled" && toolRequest.safeParse(body.value).data;
  if (!call) return void response.writeHead(400).end("This is not a tool call.\n");
  response.end(JSON.stringify(await source.gateChild(call, gone.signal)));
}

/** Tau's tools over Streamable HTTP, without sessions. The credential decides the thread, so no call can name another. */
export class McpEndpoint {
  readonly #origin: () => string;
  readonly #version: string;
  readonly #sources = new Map<string, ToolSource>();

  constructor(origin: () => string, version: string) {
    this.#origin = origin;
    this.#version = version;
  }

  connect(source: ToolSource): { entry: McpEntry; revoke: () => void } {
    const token = newSecret();
    this.#sources.set(digest(token), source);
    return { entry: { url: this.#origin() + MCP_PATH, token }, revoke: () => void this.#sources.delete(digest(token)) };
  }

  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const source = this.#sources.get(digest(request.headers.authorization?.replace(/^Bearer /i, "") ?? ""));
    if (!source) return void response.writeHead(401).end("This credential belongs to no running thread.\n");
    if (request.method !== "POST") return void response.writeHead(405, { Allow: "POST" }).end();
    if (request.url !== MCP_PATH) return answerChild(source, request, response);
    const [{ Server }, { StreamableHTTPServerTransport }, { CallToolRequestSchema, ListToolsRequestSchema }] =
      await Promise.all([
        import("@modelcontextprotocol/sdk/server/index.js"),
        import("@modelcontextprotocol/sdk/server/streamableHttp.js"),
        import("@modelcontextprotocol/sdk/types.js"),
      ]);
    const server = new Server({ name: "tau", version: this.#version }, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, async () => ({
      tools: (await source.list()).map(({ name, description, parameters, readOnly }) => ({
        name,
        description,
        inputSchema: JSON.parse(parameters) as { type: "object" },
        annotations: { readOnlyHint: readOnly },
      })),
    }));
    server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
      const { text, images = [], isError } = await source.call(params.name, JSON.stringify(params.arguments ?? {}));
      const pictures = images.map(({ mime, data }) => ({ type: "image", mimeType: mime, data }));
      return { content: [{ type: "text", text }, ...pictures], isError };
    });
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    response.on("close", () => void server.close());
    await server.connect(transport);
    await transport.handleRequest(request, response);
  }
}
