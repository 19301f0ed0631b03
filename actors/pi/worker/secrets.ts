import type { InlineExtension } from "@earendil-works/pi-coding-agent";
import { withoutSecrets } from "../../../machines/host/secrets.ts";

/** A provider may repeat a key that it refuses. Its error is stored and shown, so the key is taken out first. */
export const redactKeys: InlineExtension = {
  name: "tau-keys",
  factory(api) {
    api.on("message_end", async ({ message }, { modelRegistry }) => {
      if (message.role !== "assistant" || !message.errorMessage) return undefined;
      const key = await modelRegistry.getApiKeyForProvider(message.provider).catch(() => undefined);
      return { message: { ...message, errorMessage: withoutSecrets(message.errorMessage, [key]) } };
    });
  },
};

/** Pi's notice about MCP servers quotes their errors and mcp.json, either of which may contain a key. */
export function withoutMcpDetails(notice: string): string {
  if (!notice.startsWith("MCP servers need attention:")) return notice;
  const lines = notice.split("\n").flatMap((line) => {
    if (line.startsWith("  config: ")) return "  mcp.json has an error";
    return /^ {2}[\w-]+: (failed|needs sign-in|.* only reachable from codemode)/.exec(line)?.[0] ?? [];
  });
  return ["MCP servers need attention:", ...new Set(lines), "Enter /mcp for the details."].join("\n");
}
