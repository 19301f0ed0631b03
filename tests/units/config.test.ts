import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Config } from "../../actors/host/config.ts";
import { scratchFolder } from "../support/scratch.ts";

function configWith(host: string, project?: string) {
  const folder = scratchFolder();
  const path = join(folder, "host.json");
  writeFileSync(path, host);
  mkdirSync(join(folder, ".tau"));
  if (project) writeFileSync(join(folder, ".tau/config.json"), project);
  const config = new Config(path);
  return {
    path,
    config,
    settings: () => config.settings(folder),
    problems: () => config.files(folder).flatMap(({ problems }) => problems),
  };
}

test("a project's value wins over the host's, and that over the default", () => {
  const { settings, config } = configWith(
    '{"threads":{"idleMinutes":1,"continueAfterRestart":true}}',
    '{"threads":{"idleMinutes":2}}',
  );
  expect(settings()).toMatchObject({
    "threads.idleMinutes": 2,
    "threads.continueAfterRestart": true,
    "threads.maxIdleRuntimes": 3,
  });
  expect(config.settings()["threads.idleMinutes"]).toBe(1);
});

test.each([
  ["a byte order mark and CRLF", '\uFEFF{\r\n"threads": {"maxRunning": 7}\r\n}\r\n'],
  ["comments and trailing commas", '// mine\n{ /* few */ "threads": {"maxRunning": 7,},\n\n}'],
  ["a dotted key and unknown ones", '{"threads.maxRunning": 7, "later": {"key": 1}}'],
])("a file with %s reads like a clean one", (_, text) => {
  const { settings, problems } = configWith(text);
  expect([settings()["threads.maxRunning"], problems()]).toEqual([7, []]);
});

test("a wrong value is named and costs only itself; a project cannot set the host's limits", () => {
  const { settings, problems } = configWith(
    '{"threads":{"maxRunning":4,"idleMinutes":"soon"}}',
    '{"threads":{"maxRunning":1}}',
  );
  expect(settings()).toMatchObject({ "threads.maxRunning": 4, "threads.idleMinutes": 10 });
  expect(problems()).toEqual([
    expect.stringContaining("threads.idleMinutes must be a number"),
    expect.stringContaining("a project cannot set it"),
  ]);
});

test("a broken file is reported with its line, and the last good values hold", () => {
  const { settings, problems, path } = configWith('{"threads":{"maxRunning":7}}');
  settings();
  writeFileSync(path, '{\n"threads": {\n"maxRunning" 9}}');
  expect([settings()["threads.maxRunning"], problems()]).toEqual([7, ["line 3: colon expected"]]);
});
