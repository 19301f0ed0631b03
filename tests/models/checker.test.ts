// The checker and the mutation runner must themselves object to a weak model.
import { expect, test } from "vitest";
import { check } from "./check.ts";
import { implies, type Model } from "./model.ts";
import { complaintsAbout, mutate } from "./mutants.ts";
import terminal from "./terminal.model.ts";

const withOnly = (invariant: Model["invariants"][string]): Model => ({
  ...terminal,
  invariants: { "the rule": invariant },
  alwaysReachable: {},
});

test("an implication whose condition never holds is reported, even beside one whose condition does", async () => {
  const model = withOnly(({ on, did }) => implies(on("close"), true) && implies(on("exited") && did("hangUp"), false));
  expect((await check(model)).vacuous).toEqual(["the rule"]);
});

test("a misspelled effect, event, timer or task is reported", async () => {
  const model = withOnly(
    ({ now, did, on, has, trace }) => !now.includes("a") && !did("b") && !on("c") && !has("after d") && !trace("e"),
  );
  expect((await check({ ...model, tasks: ["f"] })).unknown).toEqual(["a", "b", "on c", "after d", "e", "f"]);
});

test("a mutant is caught only if it breaks a rule, and the machine is left as it was", async () => {
  const { config } = terminal.machine;
  const score = await mutate(withOnly(({ did, trace }) => implies(did("killAll"), trace("unlist") !== "")));
  expect(score.caught).toContain("terminal.closing entry: without action 1 (unlist)");
  expect(score.survived).toContain("terminal.running on close: without action 1 (hangUp)");
  expect(score.survived).toContain("terminal.failed on close: removed");
  expect(terminal.machine.config).toBe(config);
});

test("a model that fails without a mutation gets no score", async () => {
  await expect(mutate(withOnly(() => false))).rejects.toThrow("fails without any mutation");
});

test("a mutation run fails on an unlisted survivor, an outdated list entry, or a score under 95%", () => {
  const score = (caught: number) => ({ caught: Array<string>(caught).fill("other"), survived: ["a"], looping: [] });
  expect(complaintsAbout(score(19), { a: "It changes nothing." })).toEqual([]);
  expect(complaintsAbout(score(19), { b: "It changes nothing." })).toEqual([
    "Survived, and is not listed: a",
    "Listed, but did not survive: b",
  ]);
  expect(complaintsAbout(score(18), { a: "It changes nothing." })).toEqual([
    "Fewer than 95% of the mutants were caught.",
  ]);
});
