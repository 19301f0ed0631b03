// An MCP server on standard input and output. Its one tool asks the user to fill in a form, and returns their answer.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

const mcp = new McpServer({ name: "bakery", version: "1.0.0" });
mcp.registerTool("order", { description: "Orders cakes" }, async () => {
  const { action, content } = await mcp.server.elicitInput({
    message: "What would you like?",
    requestedSchema: {
      type: "object",
      properties: { cake: { type: "string", enum: ["Plum", "Lemon"] }, count: { type: "integer", minimum: 1 } },
      required: ["cake", "count"],
    },
  });
  return { content: [{ type: "text", text: JSON.stringify({ action, content }) }] };
});
await mcp.connect(new StdioServerTransport());
