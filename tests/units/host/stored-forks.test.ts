import { expect, test } from "vitest";
import { Exchange } from "../../../actors/host/agents/exchange.ts";
import { storedJournal } from "../../../actors/host/agents/journal.ts";
import { openStore } from "../../../actors/host/store/open.ts";
import { Transcript } from "../../../actors/host/store/transcripts.ts";
import { ManualClock } from "../../support/manual-clock.ts";

/** A thread whose turns are a prompt and a reply each, so the prompts' entries are 1, 3, 5 and so on. */
function threadWith(...prompts: string[]) {
  const database = openStore(":memory:");
  const { tree, rewinding } = storedJournal(database, new ManualClock(), () => {});
  const of = (thread: string) => new Transcript(database, thread);
  /** Gives what went before the prompt. A prompt that ends in "!" leaves no fork point. */
  const turn = (text: string, conversation = "first", thread = "t", choices = {}) => {
    const exchange = new Exchange(
      of(thread),
      () => 1,
      () => {},
    );
    const outcome = { kind: "completed" } as const;
    exchange.conversation = conversation;
    exchange.beginTurn();
    const { context } = exchange.send({ id: text, text, images: [], ...choices }, false);
    exchange.hear({ type: "taken", prompt: text });
    exchange.hear({ type: "said", id: text, kind: "assistant", text: `Did ${text}` });
    exchange.hear({ type: "ended", outcome, point: text.endsWith("!") ? undefined : text });
    exchange.endTurn(outcome);
    return context;
  };
  for (const text of prompts) turn(text);
  const seen = () =>
    of("t")
      .after(0)
      .flatMap(({ kind, text, forgotten }) => (kind === "user" && !forgotten ? text : []));
  const fork = async (entry?: string) => {
    await tree!.fork("t", { id: "f", journal: "f", cwd: "/" }, entry);
    return of("f").facts.fork;
  };
  return { tree: tree!, rewinding: rewinding!, of, turn, seen, fork };
}

test("a fork starts at the last point before its message, and is told the turns after that point", async () => {
  const { fork, turn, of } = threadWith("one", "two!", "three");
  expect(await fork("1")).toBeUndefined();
  expect(await fork("5")).toEqual({ conversation: "first", point: "one" });
  expect(turn("four", "second", "f")?.match(/User: \w+/g)).toEqual(["User: two"]);
  expect([of("f").facts.fork, of("f").conversations, of("t").conversations]).toEqual([
    undefined,
    ["second"],
    ["first"],
  ]);
});

test("a turn that an edit has left behind is neither a fork's point nor a place to continue from", async () => {
  const { tree, turn, fork } = threadWith("one", "two");
  expect(await tree.goTo("t", "3")).toBe("two");
  turn("three", "second");
  expect(await fork("5")).toEqual({ conversation: "first", point: "one" });
  expect((await tree.nodes("t")).map(({ entry }) => entry)).toEqual(["1", "2", "5", "6"]);
  await expect(tree.goTo("t", "4")).rejects.toThrow("cannot continue from there");
  await expect(tree.goTo("t", "nonsense")).rejects.toThrow("no message nonsense");
});

test("cancelling an edit that has moved on to an earlier prompt restores both, but no older edit's turns", async () => {
  const { tree, rewinding, turn, seen, of } = threadWith("one", "two");
  await tree.goTo("t", "3");
  turn("three", "second");
  const position = rewinding.position("t", "5");
  await tree.goTo("t", "5");
  await tree.goTo("t", "1");
  await rewinding.forward("t", position);
  expect([seen(), of("t").facts.conversation]).toEqual([["one", "three"], "second"]);
});

test("after a rewind is undone, a fork does not start from a conversation that lacks the restored turns", async () => {
  const { rewinding, turn, fork } = threadWith("one", "two");
  const position = rewinding.position("t", "3");
  await rewinding.back("t", "3");
  turn("three", "second");
  await rewinding.forward("t", position);
  expect(await fork()).toEqual({ conversation: "first", point: "two" });
});

test("a prompt that is edited comes back with the model and mode that it ran with", async () => {
  const { tree, turn } = threadWith("one");
  turn("two", "first", "t", { model: "a/small", mode: "plan" });
  turn("three", "first", "t", { model: "a/large", mode: "default" });
  expect(await tree.promptAt("t", "1")).toMatchObject({ model: undefined, mode: "default" });
  expect(await tree.promptAt("t", "3")).toMatchObject({ model: "a/small", mode: "plan" });
});
