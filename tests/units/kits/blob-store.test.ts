import { hash, randomUUID } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { BlobStore } from "../../../kits/remote-work/blob-store.ts";
import { upload } from "../../../kits/remote-work/blobs.ts";
import { blobMessages } from "../../../machines/protocol/blobs.ts";
import { memoryChannels } from "../../../transports/memory.ts";
import { pair } from "../../../transports/pair.ts";
import { nobodyAt, only } from "../../../transports/served.ts";
import { scratchFolder } from "../../support/scratch.ts";

const GB = 1024 ** 3;

// The quotas hold whatever room this machine's disk has.
vi.mock("node:fs", async (original) => ({ ...(await original()), statfsSync: () => ({ bavail: 7, bsize: GB }) }));

function opened() {
  const folder = join(scratchFolder(), "blobs");
  const store = new BlobStore(folder);
  onTestFinished(() => store.close());
  const put = (device: string, id: string, size: number, offset: number, text: string) =>
    store.put(device, { id, size, offset, bytes: Buffer.from(text) });
  return { folder, store, put, id: randomUUID() };
}

test("a file is uploaded in chunks that may repeat, and only its own device can claim it, once", async () => {
  const { folder, store, put, id } = opened();
  for (const [offset, text] of [
    [0, "ab"],
    [0, "ab"],
    [2, "cd"],
    [2, "cd"],
  ] as const)
    await put("a", id, 4, offset, text);
  const read = async (path: string) => readFileSync(path, "utf8");
  await expect(store.take("a", id, read)).rejects.toThrow("is incomplete");
  await store.commit("a", { id, size: 4, sha256: hash("sha256", "abcd") });
  await expect(put("a", id, 4, 0, "xx")).rejects.toThrow("past the file's end");
  await expect(store.take("b", id, read)).rejects.toThrow("no longer on the other machine");
  expect(await store.take("a", id, read)).toBe("abcd");
  await expect(store.take("a", id, read)).rejects.toThrow("no longer on the other machine");
  expect(readdirSync(folder)).toEqual([]);
});

test("any kit's actor can claim an upload", async () => {
  const { store } = opened();
  const inbox = { path: "kit/local.inbox", protocol: { messages: blobMessages } };
  const [near, far] = memoryChannels();
  onTestFinished(() => near.close());
  pair(far, { directory: only(inbox, store.handlers), failed: console.error, closed: () => {} });
  const peer = pair(near, { directory: nobodyAt, failed: console.error, closed: () => {} });
  const file = join(scratchFolder(), "sent");
  for (const text of ["abc".repeat(400_000), ""]) {
    writeFileSync(file, text);
    const id = await upload(peer, file, inbox);
    expect(await store.take("host", id, async (path) => readFileSync(path, "utf8"))).toBe(text);
  }
});

test("a wrong checksum discards the file, and no chunk may exceed the declared size", async () => {
  const { folder, store, put, id } = opened();
  await put("a", id, 2, 0, "ab");
  await expect(put("a", id, 9, 2, "c")).rejects.toThrow("past the file's end");
  await expect(store.commit("a", { id, size: 2, sha256: hash("sha256", "ba") })).rejects.toThrow("checksum is wrong");
  expect(readdirSync(folder)).toEqual([]);
});

test("a file's first chunk is refused if it exceeds the limit for a file, the device or the disk", async () => {
  const { put } = opened();
  const begin = (device: string, size: number) => put(device, randomUUID(), size, 0, "x");
  await expect(begin("a", 2 * GB + 1)).rejects.toThrow("up to 2 GB");
  await Promise.all([begin("a", 2 * GB), begin("a", 2 * GB)]);
  await expect(begin("a", 1)).rejects.toThrow("100 files or 4 GB");
  await begin("b", 2 * GB);
  await expect(begin("b", GB)).rejects.toThrow("less than 512 MB");
});

test("an unclaimed file is deleted after an hour", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const { folder, put, id } = opened();
  await put("a", id, 2, 0, "ab");
  vi.advanceTimersByTime(3_599_000);
  expect(readdirSync(folder)).toEqual([id]);
  vi.advanceTimersByTime(1000);
  expect(readdirSync(folder)).toEqual([]);
});
