import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";

const MODULE = new URL("../../../actors/pi/worker/session-environment.ts", import.meta.url).href;

test("an uncaught error goes to the session that caused it, and ends the process only if none did", () => {
  const script = `
    import { SessionEnvironment } from ${JSON.stringify(MODULE)};
    const run = (name, work) => new SessionEnvironment(name, ({ message }) => console.log(name, message)).run(work);
    const fail = (message) => () => { throw new Error(message); };
    run("first", () => Promise.resolve().then(fail("rejected")));
    run("second", () => setImmediate(fail("thrown")));
    setImmediate(() => setImmediate(fail("of no session")));`;
  const { stdout, stderr, status } = spawnSync(process.execPath, ["--input-type=module", "--eval", script], {
    env: {},
    encoding: "utf8",
  });
  expect([stdout, status]).toEqual(["first rejected\nsecond thrown\n", 1]);
  expect(stderr).toContain("Error: of no session");
});
