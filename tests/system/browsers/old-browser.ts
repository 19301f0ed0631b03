import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";
import { inRoot } from "../../../.config/paths.ts";
import { staticPage } from "../../../actors/host/listener.ts";

/** Serves the built page after a script that removes a feature that it needs. Returns the origin. */
export async function serveToOldBrowser(): Promise<string> {
  const files = staticPage(inRoot("dist/page"), () => undefined);
  const html = readFileSync(inRoot("dist/page/index.html"), "utf8");
  const server = createServer((request, response) => {
    if (request.url !== "/") return files(request, response);
    response.writeHead(200, { "Content-Type": "text/html" });
    response.end(html.replace("<head>", "<head><script>delete RegExp.escape</script>"));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
