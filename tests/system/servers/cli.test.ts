import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { bash, journey } from "../../support/journey.ts";
import { answerOf, listed, SERVER } from "./listing.ts";

journey("`tau script` lists, starts, follows and stops a project's scripts", async ({ box }) => {
  box.write(join(box.project, "server.cjs"), `${SERVER} process.on("SIGTERM", () => console.log("not yet"));`);
  // The server ignores SIGTERM, and has lost the variable by which Tau finds its processes.
  box.write(join(box.project, "Procfile"), 'web: env -i PATH="$PATH" node server.cjs $PORT\n');
  box.write(join(box.project, "package.json"), { scripts: { test: "echo one failure; exit 4" } });
  expect(await box.tau("script")).toMatch(/^test +Not started +npm run test\nweb +Not started/);
  expect(await box.attempt("script", "start", "wob")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Choose one of: test, web."),
  });
  expect(await box.attempt("script", "start", "test")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/one failure.*code 4/s),
  });

  const [url, again] = await Promise.all([box.tau("script", "start", "web"), box.tau("script", "start", "web")]);
  expect([again, await answerOf(url)]).toEqual([url, expect.stringMatching(/^\d+$/)]);
  await expect.poll(async () => (await box.tau("script", "logs", "web")).match(/listening/g)).toHaveLength(1);
  const following = box.start(["script", "logs", "web", "--follow"]);
  await expect.poll(() => following.output.stdout).toContain("listening");
  await box.tau("script", "stop", "web");
  expect([await answerOf(url), (await following.ended).stdout]).toEqual([
    "no answer",
    expect.stringContaining("not yet"),
  ]);

  // When the host stops, a server and an agent's background command each get the time to save their work.
  const saveAtEnd = `process.on("SIGTERM", () => setTimeout(() => {
    require("fs").appendFileSync("saved", process.argv[2] + " ");
    process.exit();
  }, 100));`;
  box.write(join(box.project, "server.cjs"), `${saveAtEnd} ${SERVER}`);
  expect(await box.tau("script", "start", "web")).toBe(url);
  await box.tau("run", bash("node server.cjs 0 >log 2>&1 & until grep -q listening log; do sleep 0.05; done"));
  await box.tau("quit");
  expect(readFileSync(join(box.project, "saved"), "utf8").trim().split(" ").toSorted()).toEqual([
    "0",
    new URL(url).port,
  ]);
  await expect.poll(() => box.processes()).toEqual([]);
  expect(await listed(box)).toMatchObject([{ name: "web", state: "stopped", ending: "Stopped when Tau quit" }]);
});
