import { expect, test } from "vitest";
import { threadHost } from "../../support/thread-host.ts";

async function blocked() {
  const host = await threadHost();
  await host.prompt("A", { blocked: { kit: "kit" } });
  await host.prompt("B");
  return host;
}

test("a blocked prompt and those behind it wait through a restart, until its kit unblocks it", async () => {
  const host = await blocked();
  await host.restart();
  expect(host.view.info).toMatchObject({ status: "idle", blocked: { prompt: "A", kit: "kit" } });
  expect(host.told("prompt-blocked")).toEqual(Array(2).fill({ type: "prompt-blocked", thread: "t", prompt: "A" }));
  await host.ask("unblock", { prompt: "A" });
  expect(host.queue()).toEqual(["A sent", "B waiting"]);
});

test("Stop holds a blocked prompt, Resume blocks it again, and Send now runs it", async () => {
  const host = await blocked();
  await host.ask("stop");
  await host.ask("unblock", { prompt: "A" });
  expect([host.queue(), host.view.info.outcome]).toEqual([["A held", "B held"], { kind: "stopped" }]);
  await host.ask("resume");
  expect([host.queue(), host.told("prompt-blocked").length]).toEqual([["A waiting", "B waiting"], 2]);
  await host.ask("send-now", { prompt: "A" });
  expect(host.queue()).toEqual(["A sent", "B waiting"]);
});

test("only a limited turn can be completed by another thread, which releases the queue", async () => {
  const host = await threadHost();
  await host.run("A");
  await host.end("A", { kind: "failed" });
  await host.ask("complete");
  expect(host.view.info.status).toBe("failed");
  await host.run("B", { background: true });
  expect(host.view.info.background).toBe(true);
  await host.prompt("C");
  await host.end("B", { kind: "limited" });
  await host.ask("complete");
  expect(host.queue()).toEqual(["C sent"]);
});
