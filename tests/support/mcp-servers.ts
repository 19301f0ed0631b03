// MCP servers for tests: one that a command starts, and one on loopback that demands an OAuth sign-in.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

function resultOf({ method, params }: any): object {
  if (method === "initialize")
    return {
      protocolVersion: params.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "tides", version: "1" },
    };
  const tools = ["high", "low"].map((name) => ({ name, description: "A tide", inputSchema: { type: "object" } }));
  return method === "tools/list" ? { tools } : {};
}

/** A script with two tools. It creates the file that its first argument names, to show that it was started. */
export const WORKING_SERVER = `
if (process.argv[2]) require("fs").writeFileSync(process.argv[2], "");
const resultOf = ${resultOf.toString()};
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  if (message.id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id: message.id, result: resultOf(message) }));
});`;

/** A script that prints its secrets and fails, as careless servers do. */
export const BROKEN_SERVER = `
console.error("The harbour refused", process.env.HARBOUR_TOKEN, process.argv.slice(2).join(" "));
process.exit(3);`;

/** Its authorization page approves at once. */
export async function oauthServer(): Promise<{ url: string; close: () => void }> {
  const server = createServer((request, response) => {
    const json = (status: number, body: object, headers = {}) =>
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    const { pathname, searchParams } = new URL(request.url!, origin);
    void text(request).then((body) => {
      if (pathname.startsWith("/.well-known/oauth-protected-resource"))
        return json(200, { resource: `${origin}/mcp`, authorization_servers: [origin] });
      if (pathname.startsWith("/.well-known/oauth-authorization-server"))
        return json(200, {
          issuer: origin,
          authorization_endpoint: `${origin}/authorize`,
          token_endpoint: `${origin}/token`,
          registration_endpoint: `${origin}/register`,
          response_types_supported: ["code"],
          code_challenge_methods_supported: ["S256"],
          token_endpoint_auth_methods_supported: ["none"],
        });
      if (pathname === "/register") return json(201, { ...JSON.parse(body), client_id: "client" });
      if (pathname === "/token") return json(200, { access_token: "granted", token_type: "Bearer", expires_in: 3600 });
      if (pathname === "/authorize") {
        const back = new URL(searchParams.get("redirect_uri")!);
        back.search = String(new URLSearchParams({ code: "approved", state: searchParams.get("state")! }));
        return response.writeHead(302, { location: back.href }).end();
      }
      if (pathname !== "/mcp") return json(404, {});
      const challenge = `Bearer resource_metadata="${origin}/.well-known/oauth-protected-resource"`;
      if (request.headers.authorization !== "Bearer granted") return json(401, {}, { "www-authenticate": challenge });
      if (request.method !== "POST") return json(405, {});
      const message = JSON.parse(body);
      if (message.id === undefined) return response.writeHead(202).end();
      return json(200, { jsonrpc: "2.0", id: message.id, result: resultOf(message) });
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url: `${origin}/mcp`, close: () => (server.close(), server.closeAllConnections()) };
}
