import { execFile, spawnSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { inRoot } from "../../../.config/paths.ts";
import { readSource } from "../../../.scripts/catalog-source.ts";
import { download } from "../../../kits/model-catalog/download.ts";
import { MAX_BYTES } from "../../../kits/model-catalog/format.ts";
import { dueIn } from "../../../kits/model-catalog/machine.ts";
import { datesFor, datesIn } from "../../../kits/model-catalog/release-dates.ts";
import { datesAddress, setupFrom } from "../../../kits/model-catalog/source.ts";
import { entry, startPublisher } from "../../support/publisher.ts";
import { scratchFolder } from "../../support/scratch.ts";

const GOOD = { revision: 2, models: [entry("next")] };
const KEY = `${"A".repeat(43)}=`;
const fetched = ({ url, key }: { url: string; key: string }) =>
  download({ url, key, offline: false }, new AbortController().signal);

type Publisher = Awaited<ReturnType<typeof startPublisher>>;
const redirect = ({ files }: Publisher, location: string) =>
  files.set("/models.json", (_, response) => response.writeHead(302, { location }).end());

test.each<[string, string, RegExp, (publisher: Publisher) => unknown]>([
  [
    "changed after signing",
    "refused",
    /signature does not match/,
    ({ files }) => files.set("/models.json", JSON.stringify({ ...GOOD, revision: 3 })),
  ],
  [
    "signed by another",
    "refused",
    /signature does not match/,
    (own) => own.publish(GOOD, generateKeyPairSync("ed25519").privateKey),
  ],
  ["with an empty signature", "refused", /signature does not match/, ({ files }) => files.set("/models.json.sig", "")],
  [
    "without a signature",
    "refused",
    /signature file .* was not found/,
    ({ files }) => files.delete("/models.json.sig"),
  ],
  ["that is not JSON", "refused", /not JSON/, (own) => own.publish("<html>")],
  [
    "with a wrong value",
    "refused",
    /models\[0\]\.contextWindow must be/,
    (own) => own.publish({ revision: 1, models: [entry("a", { contextWindow: 0 })] }),
  ],
  [
    "that never ends",
    "refused",
    /larger than 500 kB/,
    ({ files }) => files.set("/models.json", (_, response) => response.write(" ".repeat(MAX_BYTES + 1))),
  ],
  [
    "that redirects to a file",
    "refused",
    /redirects to/,
    (own) => redirect(own, pathToFileURL(join(scratchFolder(), "a")).href),
  ],
  ["that redirects to itself", "refused", /more than 5/, (own) => redirect(own, own.url)],
  ["that is not there", "unreachable", /no file/, ({ files }) => files.clear()],
  [
    "on a failing server",
    "unreachable",
    /503/,
    ({ files }) => files.set("/models.json", (_, response) => response.writeHead(503).end()),
  ],
  [
    "on a server that hangs up",
    "unreachable",
    /request failed \(\w+\)/,
    ({ files }) => files.set("/models.json", ({ socket }) => socket.destroy()),
  ],
])("a catalog %s is reported as %s", async (_, kind, cause, spoil) => {
  const publisher = await startPublisher();
  publisher.publish(GOOD);
  spoil(publisher);
  expect(await fetched(publisher)).toEqual({ problem: { kind, cause: expect.stringMatching(cause) } });
});

test("a catalog is fetched through a redirect and a query string, and cannot change where model requests go", async () => {
  const publisher = await startPublisher();
  publisher.publish({ revision: 2, models: [entry("next", { baseUrl: publisher.url, headers: { a: "b" } })] });
  publisher.files.set("/moved", publisher.files.get("/models.json")!);
  redirect(publisher, "/moved");
  expect(await fetched({ ...publisher, url: `${publisher.url}?v=1` })).toEqual({ catalog: GOOD });
  expect(publisher.requests).toEqual(["/models.json?v=1", "/moved", "/models.json.sig?v=1"]);
});

test("the catalog is off unless both settings are valid, and the environment overrides them", () => {
  const url = "https://models.invalid/a.json";
  for (const settings of [{}, { url }, { key: KEY }]) expect(setupFrom(settings, {})).toEqual({ overridden: [] });
  const wrong = [
    "http://models.invalid/a",
    "http://127.0.0.1.invalid/a",
    "file://server/a",
    "https://a:b@models.invalid",
    "a.json",
    7,
  ];
  for (const address of wrong)
    expect(setupFrom({ url: address, key: KEY }, {})).toEqual({
      overridden: [],
      reason: expect.stringMatching(/^The address/),
    });
  expect(setupFrom({ url, key: "short" }, {})).toEqual({ overridden: [], reason: expect.stringMatching(/^The key/) });
  expect(
    setupFrom({ url: "file:///a", key: "short" }, { TAU_MODEL_CATALOG_URL: url, TAU_MODEL_CATALOG_KEY: `${KEY}\r\n` }),
  ).toEqual({
    overridden: ["url", "key"],
    source: { url, key: KEY, offline: false },
  });
});

test.each(["TAU_NO_MODEL_CATALOG", "PI_OFFLINE", "TAU_OFFLINE"])(
  "%s allows only addresses on this computer",
  (name) => {
    const urls = [
      "https://models.invalid/a",
      "https://localhost.invalid/a",
      "http://localhost:1/a",
      "http://[::1]/a",
      "file:///a",
    ];
    const offline = urls.map((url) => setupFrom({ url, key: KEY }, { [name]: "1" }).source?.offline);
    expect(offline).toEqual([true, true, false, false, false]);
  },
);

test("a check is due a day after the last one, or an hour after one that could not reach the server", () => {
  const hour = 3_600_000;
  const after = (hours: number, kind?: "refused" | "unreachable") =>
    dueIn({ checkedAt: 0, problem: kind && { kind, cause: "" } }, hours * hour) / hour;
  expect([after(4), after(30), after(-99), after(4, "refused"), after(0, "unreachable")]).toEqual([20, 0, 24, 20, 1]);
});

test("errors in a catalog's source are reported with their line", () => {
  const source = (...models: object[]) =>
    `{ "revision": 1, "models": [\n${models.map((model) => JSON.stringify(model)).join(",\r\n")}] }`;
  expect(() =>
    readSource(source(entry("a", { releaseDate: "2026-02-30" }), entry("b", { context: 1, like: undefined })), "s"),
  ).toThrow(
    [
      "s:2: models[0].releaseDate must be a date like 2026-03-31",
      "s:3: models[1].like is missing",
      "s:3: models[1].context is not a known catalog field",
    ].join("\n"),
  );
  expect(() => readSource(source(entry("a"), entry("a")), "s")).toThrow("s:3: models[1].id lists groq/a a second time");
  expect(() => readSource(`{ "revision": 1, "models": [],\n"revision": 2 }`, "s")).toThrow(
    "s:2: revision is given twice",
  );
  expect(() => readSource(`{ "revision": 1\n"models": [] }`, "s")).toThrow("s:2: comma expected");
  expect(() => readSource(source(entry("a", { provider: "Groq" })), "s")).toThrow("s:2: models[0].provider must be");
  expect(() => readSource("{\u00A0}", "s")).toThrow("s:1: invalid symbol, at the character U+00A0");
  expect(() => readSource("[]", "s")).toThrow("s:1: the catalog must be an object");
});

test("the script signs a catalog that a host accepts, and overwrites no key, source or published revision", async () => {
  const folder = scratchFolder();
  const run = (...args: string[]) =>
    spawnSync(process.execPath, [inRoot(".scripts/catalog.ts"), ...args], {
      env: { INIT_CWD: folder, HOME: folder, PI_OFFLINE: "1" },
      encoding: "utf8",
    });
  const sign = (out: string) => run("sign", "models.json", "--key", "key.pem", "--out", out);
  const key = run("keygen", "key.pem").stdout.trim();
  expect(statSync(join(folder, "key.pem")).mode & 0o777).toBe(0o600);
  expect(run("keygen", "key.pem")).toMatchObject({ status: 1, stderr: expect.stringContaining("never overwritten") });

  const written = `\uFEFF// Ours\r\n\r\n${JSON.stringify(GOOD).replace(/\}$/, ",}")}\r\n`;
  writeFileSync(join(folder, "models.json"), written);
  expect(sign("site")).toMatchObject({ status: 0, stderr: expect.stringContaining("Pi ships no groq/base") });
  expect(sign(".").stderr).toContain("would overwrite");
  expect(readFileSync(join(folder, "models.json"), "utf8")).toBe(written);
  writeFileSync(join(folder, "models.json"), JSON.stringify({ revision: 2, models: [] }));
  expect(sign("site").stderr).toContain('Raise "revision"');
  expect(await fetched({ url: pathToFileURL(join(folder, "site/models.json")).href, key })).toEqual({ catalog: GOOD });
});

test("signing in a workflow refuses a key that differs from the published catalog's, or a revision that is not higher", async () => {
  const [folder, publisher] = [scratchFolder(), await startPublisher()];
  const { privateKey } = generateKeyPairSync("ed25519");
  const env = { HOME: folder, TAU_CATALOG_SIGNING_KEY: String(privateKey.export({ type: "pkcs8", format: "pem" })) };
  const args = ["sign", inRoot(".catalog/models.jsonc"), "--out", folder, "--published", publisher.url];
  const sign = () => promisify(execFile)(process.execPath, [inRoot(".scripts/catalog.ts"), ...args], { env });
  publisher.publish(GOOD);
  await expect(sign()).rejects.toThrow("signature does not match");
  publisher.publish({ ...GOOD, revision: 1e9 }, privateKey);
  await expect(sign()).rejects.toThrow('is at revision 1000000000. Raise "revision"');
});

test("a model has its provider's release date, or else the date that other providers give for its id", () => {
  const released = (dates: Record<string, unknown>) => ({
    models: Object.fromEntries(Object.entries(dates).map(([id, date]) => [id, { id, release_date: date }])),
  });
  const file = {
    maker: released({ "m-1": "2025-02-03", "m-2": "2025-06", auto: "2024-01-01", odd: "soon", none: null }),
    reseller: released({ "maker/M-1": "2025-02-03", "maker/m-2": "2025-13-01" }),
    late: released({ "m-1": "2025-09-09" }),
    broken: 7,
  };
  const asked = ["late/m-1", "plan/m-1", "reseller/maker/m-2", "maker/auto", "mine/auto", "maker/odd", "constructor"];
  expect(datesFor(asked, datesIn(JSON.stringify(file)))).toEqual({
    "late/m-1": Date.UTC(2025, 8, 9),
    "plan/m-1": Date.UTC(2025, 1, 3),
    "reseller/maker/m-2": Date.UTC(2025, 5),
    "maker/auto": Date.UTC(2024, 0),
  });
  expect(() => datesIn("[]")).toThrow("no model with a `release_date`");
});

test("release dates are not fetched while they are off, or from a remote address while Tau is offline", () => {
  const datesUrl = "http://127.0.0.1:1/api.json";
  expect(datesAddress({ datesUrl }, { TAU_OFFLINE: "1" })?.href).toBe(datesUrl);
  expect(datesAddress({ datesUrl, releaseDates: false }, {})).toBeUndefined();
  expect(datesAddress({}, { TAU_OFFLINE: "1" })).toBeUndefined();
  expect(() => datesAddress({ datesUrl: "api.json" }, {})).toThrow("must start with https://");
});
