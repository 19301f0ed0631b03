// The MCP servers that the user has set up under ~/.gemini, as ACP names them.
import { join } from "node:path";
import type { McpServer } from "@agentclientprotocol/sdk";
import { parse, type ParseError, printParseErrorCode } from "jsonc-parser";
import * as z from "zod/mini";
import { readGeminiFile } from "./gemini-file.ts";

/** Antigravity's two files, then Gemini CLI's. Of two servers with one name, the first counts. */
const FILES = ["config/mcp_config.json", "antigravity/mcp_config.json", "settings.json"];

const OBJECT = "must be an object";
const word = z.union([z.string(), z.number(), z.boolean()], "must be text");
const text = z.nullish(z.string("must be text"));
const words = z.nullish(z.array(word, "must be a list"));
const pairs = z.nullish(z.record(z.string(), word, OBJECT));
const server = z.object(
  {
    command: text,
    args: words,
    env: pairs,
    cwd: text,
    type: text,
    serverUrl: text,
    httpUrl: text,
    url: text,
    headers: pairs,
    disabled: z.nullish(z.boolean("must be true or false")),
    disabledTools: words,
    excludeTools: words,
    includeTools: words,
  },
  OBJECT,
);
type Server = z.infer<typeof server>;
const settings = z.object(
  {
    mcpServers: z.nullish(z.record(z.string(), server, OBJECT)),
    mcp: z.nullish(z.object({ allowed: words, excluded: words }, OBJECT)),
  },
  OBJECT,
);
/** What `gemini mcp disable` writes, by lower-case name. */
const enablement = z.record(z.string(), z.object({ enabled: z.boolean("must be true or false") }, OBJECT), OBJECT);

function read<Value>(path: string, schema: z.ZodMiniType<Value>): Value {
  const source = readGeminiFile(path);
  const errors: ParseError[] = [];
  const value: unknown = parse(source, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const unreadable = (why: string): Error => new Error(`The MCP servers in ${path} cannot be read: ${why}.`);
  const [slip] = errors;
  if (slip)
    throw unreadable(`${printParseErrorCode(slip.error)} on line ${source.slice(0, slip.offset).split("\n").length}`);
  const { data, error } = schema.safeParse(value ?? {});
  if (!error) return data;
  throw unreadable(error.issues.map((issue) => `${z.core.toDotPath(issue.path) || "it"} ${issue.message}`).join("; "));
}

/** `$NAME`, `${NAME}` and `${NAME:-otherwise}`. One that is not set stays as it is written. */
function expanded(value: string, env: NodeJS.ProcessEnv): string {
  return value.replaceAll(
    /\$(\w+)|\$\{(\w+)(?::-([^}]*))?\}/g,
    (whole, bare?: string, braced?: string, otherwise?: string) => env[bare ?? braced ?? ""] ?? otherwise ?? whole,
  );
}

function forAcp(name: string, entry: Server, env: NodeJS.ProcessEnv): McpServer | undefined {
  const fill = (value: z.infer<typeof word>): string => expanded(String(value), env);
  const listed = (given: Server["env"]): { name: string; value: string }[] =>
    Object.entries(given ?? {}).map(([key, value]) => ({ name: key, value: fill(value) }));
  const address = entry.serverUrl || entry.httpUrl || entry.url;
  if (address) {
    const remote = { name, url: fill(address), headers: listed(entry.headers) };
    const streamsEvents = entry.type ? entry.type === "sse" : !entry.httpUrl && /\/sse\/?(\?|$)/.test(remote.url);
    return streamsEvents ? { type: "sse", ...remote } : { type: "http", ...remote };
  }
  if (!entry.command) return undefined;
  const local = { name, command: fill(entry.command), args: entry.args?.map(fill) ?? [], env: listed(entry.env) };
  if (!entry.cwd) return local;
  // ACP has no field for a server's folder.
  return {
    ...local,
    command: "/bin/sh",
    args: ["-c", 'cd -- "$0" && exec "$@"', fill(entry.cwd), local.command, ...local.args],
  };
}

/** ACP cannot disable single tools, so a server with such a limit is left out instead of exposing all its tools. */
function limitsItsTools({ disabledTools, excludeTools, includeTools }: Server): boolean {
  return Boolean(disabledTools?.length || excludeTools?.length || includeTools);
}

export function mcpServersIn(geminiHome: string, env: NodeJS.ProcessEnv): McpServer[] {
  const switches = new Map(Object.entries(read(join(geminiHome, "mcp-server-enablement.json"), enablement)));
  const found = new Map<string, McpServer | undefined>();
  for (const file of FILES) {
    const { mcpServers, mcp } = read(join(geminiHome, file), settings);
    for (const [name, entry] of Object.entries(mcpServers ?? {})) {
      const isOff =
        entry.disabled ||
        mcp?.excluded?.includes(name) ||
        (mcp?.allowed?.length && !mcp.allowed.includes(name)) ||
        (file === "settings.json" && switches.get(name.toLowerCase())?.enabled === false);
      if (!found.has(name)) found.set(name, isOff || limitsItsTools(entry) ? undefined : forAcp(name, entry, env));
    }
  }
  return [...found.values()].filter((passed) => passed !== undefined);
}
