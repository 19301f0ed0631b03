import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { offerFrom, type Release } from "../../../kits/acp/release.ts";
import { ServerFolder } from "../../../kits/acp/server-folder.ts";
import { type Answer, type Packed, releaseServer, zipOf } from "../../support/release-server.ts";
import { scratchFolder } from "../../support/scratch.ts";

const PROGRAM = "agy_acp_server.par";
const NEW: Packed = [PROGRAM, "new ".repeat(1000)];
const watcher = { signal: new AbortController().signal, progressed() {} };

/** A folder with version 1 in it. */
async function installedOnce() {
  const root = scratchFolder();
  const folder = new ServerFolder(join(root, "server", PROGRAM));
  const server = await releaseServer();
  const install = async (release: Release) => {
    try {
      await folder.download(release, true, watcher);
      await folder.unpack(release, watcher);
      await folder.replace();
    } finally {
      await folder.tidy();
    }
  };
  await install(server.publish("1", await zipOf([PROGRAM, "old"], ["gone", "old"])));
  const files = () => readdirSync(root, { recursive: true, encoding: "utf8" }).toSorted();
  const before = files();
  const expectUntouched = () => {
    expect(files()).toEqual(before);
    expect([folder.installed?.version, readFileSync(folder.executable, "utf8")]).toEqual(["1", "old"]);
  };
  return { root, folder, server, install, expectUntouched };
}

/** Changes the size that the zip's directory states for its first file. */
function stating(archive: Buffer, size: number): Buffer {
  archive.writeUInt32LE(size, archive.indexOf("PK\x01\x02", 0, "latin1") + 24);
  return archive;
}

describe("Antigravity's server on disk", () => {
  test("a release completely replaces the previous one, and its programs are executable", async () => {
    const { root, folder, server, install } = await installedOnce();
    await install(server.publish("2", await zipOf(NEW, ["more/localharness_external", "beside", { unixMode: 0o644 }])));
    expect(readFileSync(folder.executable, "utf8")).toBe(NEW[1]);
    expect(statSync(join(root, "server/more/localharness_external")).mode & 0o100).toBe(0o100);
    expect(existsSync(join(root, "server/gone"))).toBe(false);
    expect([folder.installed?.version, readdirSync(join(root, "releases")).length]).toEqual(["2", 1]);
    await folder.remove();
    await folder.tidy();
    expect([folder.installed, readdirSync(root, { recursive: true })]).toEqual([undefined, ["releases"]]);
  });

  test.each<[string, Answer, RegExp]>([
    ["is missing", (response) => response.writeHead(404).end(), /answered 404/],
    ["is short", (response, zip) => response.end(zip.subarray(0, 10)), /ends after 10 of/],
    ["goes on past its size", (response, zip) => response.write(Buffer.concat([zip, zip])), /larger than/],
    ["has other bytes", (response, zip) => response.end(Buffer.alloc(zip.length)), /SHA-256/],
    ["breaks off", (response, zip) => response.write(zip.subarray(0, 10), () => response.destroy()), /connection to/],
    ["is redirected in a circle", (response) => response.writeHead(302, { location: "/2.zip" }).end(), /more than 5/],
  ])("an archive that %s changes nothing", async (_, answer, reason) => {
    const { server, install, expectUntouched } = await installedOnce();
    server.answer = answer;
    await expect(install(server.publish("2", await zipOf(NEW)))).rejects.toThrow(reason);
    expectUntouched();
  });

  test.each<[string, () => Promise<Buffer>, RegExp]>([
    ["a path that climbs", () => zipOf(NEW, ["a/../../../out", ""]), /outside its folder/],
    ["an absolute path", () => zipOf(NEW, [join(scratchFolder(), "out"), ""]), /outside its folder/],
    ["a link", () => zipOf(NEW, ["up", "..", { unixMode: 0o120777 }], ["up/out", ""]), /contains a link, up/],
    ["no server", () => zipOf(["other", ""]), /does not contain agy_acp_server.par/],
    ["over 4 GB", async () => stating(await zipOf(NEW, ["more", NEW[1]]), 2 ** 32 - 2), /over 4 GB/],
    ["more than it states", async () => stating(await zipOf(NEW), 10), /cannot be unpacked/],
    ["no zip", async () => Buffer.from("<html>"), /not a zip file/],
  ])("an archive with %s changes nothing", async (_, make, reason) => {
    const { server, install, expectUntouched } = await installedOnce();
    await expect(install(server.publish("2", await make()))).rejects.toThrow(reason);
    expectUntouched();
  });

  test("files that a crash leaves after unpacking are removed by the next host", async () => {
    const { root, folder, server, expectUntouched } = await installedOnce();
    const release = server.publish("2", await zipOf(NEW));
    await folder.download(release, true, watcher);
    await folder.unpack(release, watcher);
    await folder.close();
    expect(readdirSync(join(root, "releases"))).toHaveLength(2);
    await new ServerFolder(folder.executable).tidy();
    expectUntouched();
  });

  test("offline, no request leaves this computer, not even through a redirect", async () => {
    const { server, install } = await installedOnce();
    const release = server.publish("2", await zipOf(NEW));
    const elsewhere = "https://downloads.invalid/2.zip";
    const fetched = vi.spyOn(globalThis, "fetch").mockImplementation(async () => Response.redirect(elsewhere));
    onTestFinished(() => fetched.mockRestore());
    await expect(install({ ...release, url: elsewhere })).rejects.toThrow("TAU_OFFLINE");
    await expect(install(release)).rejects.toThrow(/redirected.*TAU_OFFLINE/);
    expect(fetched.mock.calls.map(([url]) => (url as URL).href)).toEqual([release.url]);
  });
});

describe("the release that is offered", () => {
  const own = { version: "2.0", url: "https://mirror.invalid/a.zip", size: 5, sha256: "AB".repeat(32) };
  const offerWith = (change: object) => offerFrom({ antigravityRelease: { ...own, ...change } }, "linux-x64", false);

  test.each(["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64"])(
    "is Google's on %s, unless offline",
    (platform) => {
      expect(offerFrom({}, platform, false)).toEqual({
        release: expect.objectContaining({ url: expect.stringMatching(/^https:\/\/dl\.google\.com\//) }),
      });
      expect(offerFrom({}, platform, true).obstacle).toContain("TAU_OFFLINE");
    },
  );

  test("is missing on another platform", () => {
    expect(offerFrom({}, "freebsd-x64", false)).toEqual({
      obstacle: expect.stringContaining("SHA-256 for freebsd-x64"),
    });
  });

  test("is the one in the setting, whose digest may be in upper or lower case", () => {
    expect(offerWith({})).toEqual({ release: { ...own, sha256: "ab".repeat(32) } });
  });

  test.each([
    [{ sha256: undefined }, "sha256 must be 64"],
    [{ size: "5" }, "size must be"],
    [{ url: "a.zip" }, "url must be an address"],
    [{ url: "http://mirror.invalid/a.zip" }, "must start with https://"],
    [{ url: "https://me:secret@mirror.invalid/a.zip" }, "user name or password"],
  ])("is refused with %o", (change, reason) => {
    expect(offerWith(change).obstacle).toContain(reason);
  });
});
