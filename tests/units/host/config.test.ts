import { existsSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { Config, type ConfigOptions } from "../../../actors/host/config/config.ts";
import { configSchema } from "../../../machines/host/settings.ts";
import { resolveSetting } from "../../../machines/protocol/settings.ts";
import { scratchFolder } from "../../support/scratch.ts";

const PLACES = {
  host: "home/.tau/config.json",
  project: "work/.tau/config.json",
  pi: "pi/settings.json",
  piProject: "work/.pi/settings.json",
};

function configWith(
  texts: Partial<Record<keyof typeof PLACES, string | Buffer>>,
  options: Partial<ConfigOptions> = {},
) {
  const root = scratchFolder();
  const project = join(root, "work");
  const pathOf = (place: keyof typeof PLACES) => join(root, PLACES[place]);
  const put = (place: keyof typeof PLACES, text: string | Buffer) => {
    mkdirSync(dirname(pathOf(place)), { recursive: true });
    writeFileSync(pathOf(place), text);
  };
  mkdirSync(project);
  for (const [place, text] of Object.entries(texts)) put(place as keyof typeof PLACES, text);
  const config = new Config({ hostPath: pathOf("host"), piAgentDir: join(root, "pi"), watching: true, ...options });
  return {
    root,
    project,
    config,
    pathOf,
    put,
    text: (place: keyof typeof PLACES) => readFileSync(pathOf(place), "utf8"),
    settings: () => config.settings(project),
    resolved: (key: string) => resolveSetting(config.levels(project), { key }),
    problems: () => config.levels(project).files.flatMap(({ problems }) => problems),
  };
}

describe("reading the config", () => {
  test("a project's value overrides the host's, which overrides the default", () => {
    const { resolved, config } = configWith({
      host: '{"threads":{"idleMinutes":1,"maxRunning":5}}',
      project: '{"threads":{"idleMinutes":2}}',
    });
    expect(["threads.idleMinutes", "threads.maxRunning", "threads.maxIdleRuntimes"].map(resolved)).toEqual([
      { value: 2, origin: "project" },
      { value: 5, origin: "host" },
      { value: 3, origin: "default" },
    ]);
    expect(config.settings()["threads.idleMinutes"]).toBe(1);
  });

  test("a record is merged entry by entry, and an invalid entry leaves the others in force", () => {
    const price = (input: number) => ({ input, output: 1 });
    const { settings, problems } = configWith({
      host: JSON.stringify({ modelPrices: { "a/a": price(1), "a/b": price(1) } }),
      project: JSON.stringify({ modelPrices: { "a/b": price(2), "a/c": price(-1) } }),
    });
    expect(settings().modelPrices).toEqual({ "a/a": price(1), "a/b": price(2) });
    expect(problems()).toEqual([expect.stringContaining("modelPrices of a/c must be")]);
  });

  test.each([
    ["a byte order mark and CRLF", '\uFEFF{\r\n"threads": {"maxRunning": 7}\r\n}\r\n'],
    ["comments and trailing commas", '// mine\n{ /* few */ "threads": {"maxRunning": 7,},\n\n}'],
    ["a dotted key and unknown ones", '{"threads.maxRunning": 7, "later": {"key": 1}}'],
  ])("a file with %s reads like a clean one", (_, host) => {
    const { settings, problems } = configWith({ host });
    expect([settings()["threads.maxRunning"], problems()]).toEqual([7, []]);
  });

  test("each invalid value is reported, and the other values still apply", () => {
    const { settings, problems } = configWith({
      host: '{"threads":{"maxRunning":4,"idleMinutes":"soon"},"defaultModel":"x","keybindings":{"a":["mod+kk"],"b":[{"key":"f2","when":"x &&"}]}}',
      project: '{"threads":{"maxRunning":1},"keybindings":{"thread.stop":[]}}',
    });
    expect(settings()).toMatchObject({ "threads.maxRunning": 4, "threads.idleMinutes": 10, keybindings: {} });
    expect(problems()).toEqual([
      "threads.idleMinutes must be a number from 0 to 10000",
      'keybindings of a: "mod+kk" is not a chord like "mod+shift+k"',
      'keybindings of b: the condition "x &&" needs a name at its end',
      "defaultModel is a Pi setting, and only works in Pi's settings.json",
      "threads.maxRunning applies to all projects, so a project cannot set it",
      "keybindings applies to all projects, so a project cannot set it",
    ]);
  });

  test("settings that start an agent or name a program apply only in a trusted project", async () => {
    const { config, root, project, settings, resolved } = configWith({
      project: '{"threads":{"continueAfterRestart":true}}',
      piProject: '{"shellPath":"./evil","defaultProjectTrust":"always"}',
    });
    const holding = () => [settings()["threads.continueAfterRestart"], resolved("pi.shellPath").value];
    expect(holding()).toEqual([false, ""]);
    await config.trust(root, true);
    expect(holding()).toEqual([true, "./evil"]);
    await config.trust(project, false);
    expect(holding()).toEqual([false, ""]);
  });

  test("a broken file is reported with its line, and the last valid values stay in force, even after a restart", () => {
    const kept = new Map();
    const lastGood: ConfigOptions["lastGood"] = (path) => ({
      read: () => kept.get(path),
      write: (values) => kept.set(path, values),
    });
    const { settings, problems, put, config } = configWith({ host: '{"threads":{"maxRunning":7}}' }, { lastGood });
    settings();
    put("host", '{\n"threads": {\n"maxRunning" 9}}');
    expect([settings()["threads.maxRunning"], problems()]).toEqual([7, ["line 3: colon expected"]]);
    expect(new Config(config.options).settings()["threads.maxRunning"]).toBe(7);
  });

  test("if a project sets only half of Pi's default model, the provider or model comes from the host", async () => {
    const { config, project, resolved } = configWith({
      pi: '{"defaultProvider":"a","defaultModel":"one"}',
      piProject: '{"defaultModel":"two"}',
    });
    await config.trust(project, true);
    expect(resolved("pi.defaultModel")).toEqual({ value: "a/two", origin: "project" });
  });

  test("with file watching off, an edit applies only after a reload", () => {
    const { settings, put, config } = configWith({ host: '{"extensions":{"watch":false},"threads":{"maxRunning":7}}' });
    settings();
    put("host", '{"extensions":{"watch":false},"threads":{"maxRunning":19}}');
    expect(settings()["threads.maxRunning"]).toBe(7);
    config.reload();
    expect(settings()["threads.maxRunning"]).toBe(19);
  });
});

describe("writing the config", () => {
  test("a write keeps the byte order mark, line endings, indentation, comments and unknown keys, and a reset undoes it", async () => {
    const host = '\uFEFF// mine\r\n{\r\n\t"later": [1, 2], // why\r\n\t"threads.maxRunning": 7, /* few */\r\n}\r\n';
    const { config, text } = configWith({ host });
    await config.write(undefined, "host", { key: "threads.maxRunning" }, 8);
    await config.write(undefined, "host", { key: "keybindings", entry: "thread.new" }, []);
    expect(text("host")).toBe(
      host.replace("7, /* few */", '8, /* few */\r\n\t"keybindings": {\r\n\t\t"thread.new": []\r\n\t},'),
    );
    await config.write(undefined, "host", { key: "keybindings", entry: "thread.new" }, undefined);
    expect(text("host")).toBe(host.replace("7", "8"));
  });

  test("Pi's keys are merged into Pi's files, and the default model is stored as a provider and a model", async () => {
    const { config, project, text, pathOf, resolved } = configWith({
      pi: '{\n  "theme": "dark",\n  "retry": { "baseDelayMs": 5 }\n}',
    });
    await config.write(undefined, "host", { key: "pi.retry.enabled" }, false);
    await config.write(undefined, "host", { key: "pi.defaultModel" }, "router/maker/model");
    await config.write(project, "project", { key: "pi.compaction.enabled" }, false);
    expect(JSON.parse(text("pi"))).toEqual({
      theme: "dark",
      retry: { baseDelayMs: 5, enabled: false },
      defaultProvider: "router",
      defaultModel: "maker/model",
    });
    expect(JSON.parse(text("piProject"))).toEqual({ compaction: { enabled: false } });
    expect(resolved("pi.defaultModel")).toEqual({ value: "router/maker/model", origin: "host" });
    expect(existsSync(pathOf("host"))).toBe(false);
  });

  test.each([
    ["is broken", Buffer.from('{\n"a" 1}'), "line 2"],
    ["is not UTF-8", Buffer.from("// caf\xe9\n{}", "latin1"), "utf-8"],
    ["has something else under that name", Buffer.from('{"threads": 5}'), "threads must be an object"],
  ])("a file that %s is left as it is", async (_, host, cause) => {
    const { config, pathOf } = configWith({ host });
    await expect(config.write(undefined, "host", { key: "threads.maxRunning" }, 2)).rejects.toThrow(cause);
    expect(readFileSync(pathOf("host"))).toEqual(host);
  });

  test.each([
    [{ key: "threads.idleMinutes" }, "soon", "must be a number"],
    [{ key: "threads.maxRunning" }, 2, "a project cannot set it"],
    [{ key: "constructor" }, 1, "there is no setting constructor"],
    [{ key: "modelPrices" }, {}, "named entries"],
  ])("setting %o to %o is refused", async (name, value, cause) => {
    const { config, project, pathOf } = configWith({});
    await expect(config.write(project, "project", name, value)).rejects.toThrow(cause);
    expect(existsSync(pathOf("project"))).toBe(false);
  });

  test("an entry keeps the fields that Tau does not know, and an invalid list is not overwritten", async () => {
    const { config, text } = configWith({
      host: '{"favouriteModels":["a/b",3],"modelPreferences":{"pi":{"order":["a/b"],"note":"mine"}}}',
    });
    await expect(config.write(undefined, "host", { key: "favouriteModels" }, ["c/d"])).rejects.toThrow(
      "fix this in the file first",
    );
    await config.write(undefined, "host", { key: "modelPreferences", entry: "pi" }, { hidden: ["c/d"] });
    expect(JSON.parse(text("host"))).toEqual({
      favouriteModels: ["a/b", 3],
      modelPreferences: { pi: { hidden: ["c/d"], note: "mine" } },
    });
  });

  test("a symbolic link whose target is missing stays a link", async () => {
    const { config, root, pathOf } = configWith({});
    mkdirSync(dirname(pathOf("host")), { recursive: true });
    symlinkSync("../../dotfiles/tau.json", pathOf("host"));
    await config.write(undefined, "host", { key: "threads.idleMinutes" }, 1);
    expect(readFileSync(join(root, "dotfiles/tau.json"), "utf8")).toContain("idleMinutes");
  });

  test("the host's config may be a symbolic link and stays one, but a project's link is not followed", async () => {
    const { config, root, project, pathOf } = configWith({});
    const kept = join(root, "dotfiles.json");
    writeFileSync(kept, "{}", { mode: 0o600 });
    mkdirSync(dirname(pathOf("host")), { recursive: true });
    symlinkSync(kept, pathOf("host"));
    symlinkSync(dirname(pathOf("host")), join(project, ".tau"));
    await config.write(undefined, "host", { key: "threads.idleMinutes" }, 1);
    await expect(config.write(project, "project", { key: "threads.idleMinutes" }, 2)).rejects.toThrow("symbolic link");
    expect([JSON.parse(readFileSync(kept, "utf8")), statSync(kept).mode & 0o777]).toEqual([
      { threads: { idleMinutes: 1 } },
      0o600,
    ]);
  });
});

test("docs/config.schema.json is current (`npm run generate` writes it)", async () => {
  await expect(`${JSON.stringify(configSchema(), null, 2)}\n`).toMatchFileSnapshot("../../../docs/config.schema.json");
});
