import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { createServer, request as forward } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { audit, STILL } from "../../support/audit.ts";
import { journey } from "../../support/journey.ts";
import type { Sandbox } from "../../support/sandbox.ts";

const KEY = "!harbour$KEY-1234";
const MODELS = [{ id: "gull:7b" }, { id: "tern", max_model_len: 64_000 }, { id: "text-embedding" }];

/** Demands the key, lists its models, and passes streamed requests on to the scripted model. */
async function modelServer(box: Sandbox): Promise<{ address: string; requests: string[] }> {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    const { url = "", method, headers } = request;
    const key = headers["x-api-key"] ?? headers.authorization?.slice("Bearer ".length);
    requests.push(url);
    if (key !== KEY) response.writeHead(401).end(JSON.stringify({ error: { message: `Bad key ${String(key)}` } }));
    else if (url.startsWith("/v1/models")) response.end(JSON.stringify({ data: MODELS }));
    else if (headers["user-agent"] === "node") response.end('{"choices":[],"content":[]}');
    else
      request.pipe(
        forward(box.model.url + url, { method, headers }, (reply) =>
          reply.pipe(response.writeHead(200, reply.headers)),
        ),
      );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { address: `127.0.0.1:${(server.address() as AddressInfo).port}`, requests };
}

journey("a user with no model adds a server, tests it, uses it, edits it and removes it", async ({ box, visit }) => {
  const file = join(box.agentDir, "models.json");
  rmSync(file);
  const { address, requests } = await modelServer(box);
  const tau = await visit(undefined, STILL);
  const { page } = tau;
  await tau.says(/local model server/);
  await tau
    .button(/^(Set up|Add a provider)…$/)
    .first()
    .click();
  await tau.button("Add a model server…").click();
  await tau.button("Kind: Ollama").click();
  await tau.choose("LM Studio");
  await page.getByLabel("Address").fill(address);
  await page.getByLabel("API key").fill("a-wrong-key");
  expect(requests).toEqual([]);
  await tau.button("List the server's models").click();
  await tau.says(/status 401. Check the key. It said: “Bad key •••”/);
  await page.getByLabel("API key").fill(KEY);
  await tau.button("List the server's models").click();
  await tau.says("The server has 3 models.");
  await page.getByLabel("Context window").fill("32,768");
  await tau.button("Test").click();
  await tau.says(/gull:7b answered in/);
  await audit(tau, "the dialog");
  await tau.button("Add").click();
  const row = page.getByRole("group", { name: "LM Studio" }).filter({ hasText: address });
  await row.getByText("2 models").waitFor();
  await audit(tau, "the list");
  expect(JSON.parse(readFileSync(file, "utf8")).providers["lm-studio"].models).toEqual([
    { id: "gull:7b", contextWindow: 32_768 },
    { id: "tern", contextWindow: 64_000 },
  ]);
  expect(await box.tau("run", "Ahoy")).toBe("You said: Ahoy");

  await row.getByRole("button", { name: "Edit…" }).click();
  await tau.button("Kind: OpenAI-compatible").click();
  await tau.choose("Anthropic-compatible");
  await page.getByRole("switch", { name: "gull:7b" }).click();
  await tau.button("Test").click();
  await tau.says(/tern answered in/);
  await tau.button("Save").click();
  await row.getByText("1 model").waitFor();
  expect(await box.tau("run", "--model", "lm-studio/tern", "Again")).toBe("You said: Again");
  expect(requests.at(-1)).toMatch(/^\/v1\/messages/);
  expect((await box.spawn("grep", ["-rlF", KEY, box.state]).ended).stdout).toBe("");

  await row.getByRole("button", { name: "Remove server…" }).click();
  await tau.button("Remove").click();
  await row.waitFor({ state: "detached" });
  expect(JSON.parse(readFileSync(file, "utf8"))).toEqual({ providers: {} });
});
