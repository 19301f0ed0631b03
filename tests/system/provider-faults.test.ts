import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { expect, onTestFinished } from "vitest";
import writeFileAtomic from "write-file-atomic";
import { journey } from "../support/journey.ts";
import { installed } from "../support/programs.ts";

journey("a provider that drops its stream or stalls fails the turn, and nothing is lost", async ({ box, visit }) => {
  box.model.on("Cut", (_, reply) => (reply.say("Half of it"), reply.cut()));
  const id = await box.send("Cut");
  await expect.poll(() => box.status(id)).toBe("failed");
  const tau = await visit(id);
  await tau.shows("Half of it");
  await tau.button("Try again").click();
  await tau.shows(/You said: Continue/);

  box.piSettings({ httpIdleTimeoutMs: 2000 });
  box.model.hold("Stall");
  const stalled = await box.send("Stall");
  await box.send("Behind it", stalled);
  await expect.poll(() => box.status(stalled)).toBe("failed");
  await box.tau("resume", stalled);
  await expect.poll(() => box.transcript(stalled)).toContain("assistant: You said: Behind it");
});

journey("Pi's httpProxy carries the provider's traffic", async ({ box }) => {
  const tunnelled: string[] = [];
  const proxy = createServer().on("connect", ({ url }, socket) => {
    tunnelled.push(url!);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(socket, connect(Number(new URL(box.model.url).port), "127.0.0.1"), socket, () => {});
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  box.piSettings({ httpProxy: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}` });
  expect(await box.tau("run", "Hello")).toBe("You said: Hello");
  expect(tunnelled).toContain(new URL(box.model.url).host);
});

journey("no prompt is lost or repeated when the clock jumps during a turn", async ({ box, visit }) => {
  const offset = join(box.root, "clock");
  box.write(offset, "+0");
  Object.assign(box.env, {
    LD_PRELOAD: installed("faketime"),
    FAKETIME_TIMESTAMP_FILE: offset,
    FAKETIME_NO_CACHE: "1",
    FAKETIME_DONT_FAKE_MONOTONIC: "1",
  });
  const rows = () => box.json<{ id: string; updatedAt: number }[]>("threads");
  const [first, second] = [await box.send("First"), await box.send("Second")];
  const tau = await visit(first);
  await tau.shows("You said: First");

  for (const [jump, thread] of [
    ["+20d", first],
    ["-20d", second],
    ["+0", first],
  ] as const) {
    const release = box.model.hold(`Across ${jump}`);
    await box.send(`Across ${jump}`, thread);
    await box.send(`After ${jump}`, thread);
    await expect.poll(() => box.model.prompts).toContain(`Across ${jump}`);
    writeFileAtomic.sync(offset, jump);
    release();
    await expect.poll(() => box.transcript(thread)).toContain(`assistant: You said: After ${jump}`);
    if (jump === "+20d") expect((await rows())[0]!.updatedAt).toBeGreaterThan(Date.now() + 19 * 86_400_000);
    const dated = async (id: string) => (await rows()).find((row) => row.id === id)!.updatedAt;
    // A clock that is behind takes no other thread's date, and the next use mends a wrong one.
    if (jump === "-20d") expect(await dated(first)).toBeGreaterThan(Date.now() + 19 * 86_400_000);
    if (jump === "+0") expect(Math.abs((await dated(first)) - Date.now())).toBeLessThan(86_400_000);
    await tau.page.reload();
    await tau.shows("You said: First");
  }
  expect(new Set(box.model.prompts).size).toBe(box.model.prompts.length);
});
