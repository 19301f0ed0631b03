import { describe, expect, test } from "vitest";
import { Ledger, type Settlement } from "../../../actors/host/store/ledger.ts";
import type { Outcome, Prompt } from "../../../machines/protocol/prompt.ts";
import { memoryStore } from "../../support/memory-store.ts";

/** A thread at rest with these prompts in its queue. */
function thread(...queued: string[]) {
  const store = memoryStore();
  store.addThread("t");
  const changes = { count: 0 };
  const ledger = new Ledger(store.database, store.clock, "t", () => changes.count++);
  const add = (id: string, content: Partial<Prompt> = {}, sender = "host") =>
    ledger.accept({ id, text: id, ...content }, sender);
  for (const id of queued) add(id);
  return {
    ...store,
    ledger,
    changes,
    add,
    order: () =>
      ledger
        .queue()
        .map(({ id, state }) => `${id} ${state}`)
        .join(", "),
    get: (id: string) => ledger.queue().find((prompt) => prompt.id === id),
    end: (kind: Outcome["kind"], reached: string[] = [], rest: Partial<Settlement> = {}) =>
      ledger.settle({ outcome: { kind }, reached: new Set(reached), holds: () => kind !== "completed", ...rest }),
  };
}
const refusal = (code: string, message: string) => expect.objectContaining({ code, message });

describe("accepting prompts", () => {
  test("prompts are stored in order, a repeated id adds nothing, and each write is announced", () => {
    const { ledger, add, order, changes, clock, database } = thread("A", "B", "C");
    add("A", { text: "Another text" });
    expect([order(), changes.count, ledger.record().updatedAt]).toEqual([
      "A waiting, B waiting, C waiting",
      3,
      clock.now(),
    ]);
    expect(new Ledger(database, clock, "t").nextPrompt()).toEqual({ id: "A", text: "A", state: "waiting" });
  });

  test("a prompt that has not changed stays the same object, so that watchers are not sent its text again", () => {
    const { add, get } = thread("A");
    const before = get("A");
    add("B");
    expect(get("A")).toBe(before);
  });

  test("a write that fails changes nothing and is not announced", () => {
    const { add, order, changes, setFull } = thread("A");
    setFull(true);
    expect(() => add("B")).toThrow("readonly");
    expect([order(), changes.count]).toEqual(["A waiting", 1]);
  });

  const FULL = refusal("busy", "The queue is full. It can have up to 1,000 prompts or 8,000,000 characters.");

  test("the queue takes 1,000 prompts", () => {
    const { ledger, add, database } = thread();
    database.exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 999)
      INSERT INTO prompts SELECT i, 't', i, 'waiting', '{"text":""}', NULL, 0, NULL FROM n`);
    add("last");
    expect(() => add("one more")).toThrow(FULL);
    expect(ledger.queue()).toHaveLength(1000);
  });

  test("the queue takes 8,000,000 characters", () => {
    const { add, order } = thread("A");
    // Only the length counts, and a real text would take 8 MB.
    const text = (length: number) => ({ length, toJSON: () => "" }) as never;
    expect(() => add("B", { text: text(8_000_000) })).toThrow(FULL);
    add("C", { text: text(7_999_999) });
    expect(order()).toBe("A waiting, C waiting");
  });

  test("a thread or a prompt that is not there is refused by name", () => {
    const { ledger, database, clock } = thread();
    expect(() => new Ledger(database, clock, "x").record()).toThrow(refusal("not-found", "There is no thread x."));
    expect(() => ledger.fateOf("x")).toThrow(refusal("not-found", "This thread has no prompt x."));
  });
});

describe("taking prompts back", () => {
  test("only a prompt that the runtime does not have yet can be withdrawn or sent now", () => {
    const { ledger, order } = thread("A", "B", "C");
    ledger.beginTurn(0, "A");
    ledger.withdraw("B");
    for (const id of "AB") {
      const gone = refusal("not-found", `The prompt ${id} is no longer in the queue.`);
      expect(() => ledger.withdraw(id)).toThrow(gone);
      expect(() => ledger.sendNow(id)).toThrow(gone);
    }
    expect([order(), ledger.fateOf("B"), ledger.fateOf("C")]).toEqual([
      "A sent, C waiting",
      { kind: "withdrawn" },
      undefined,
    ]);
  });

  test("a recall says how a prompt stands, and withdraws it only if asked to and still possible", () => {
    const { ledger, order } = thread("A", "B", "C");
    ledger.beginTurn(0, "A");
    const recalls = [
      ["x", true],
      ["A", true],
      ["B", false],
      ["B", true],
      ["B", true],
    ] as const;
    const answers = recalls.map(([id, withdraw]) => ledger.recall(id, withdraw));
    expect([answers, order()]).toEqual([
      [undefined, "accepted", "accepted", "withdrawn", "withdrawn"],
      "A sent, C waiting",
    ]);
  });

  test("queued prompts that turn out to be in the journal leave the queue as completed", () => {
    const { ledger, order, changes } = thread("A", "B", "C");
    ledger.beginTurn(0, "A");
    const before = changes.count;
    ledger.dropStored(new Set(["A"]));
    expect(changes.count).toBe(before);
    ledger.dropStored(new Set(["A", "B"]));
    expect([order(), ledger.fateOf("B")]).toEqual(["A sent, C waiting", { kind: "completed" }]);
  });

  test("a revoke holds that device's waiting prompts ahead of other held ones, and ends the wait for a reset", () => {
    const { ledger, add, order, end } = thread("H");
    end("limited");
    ledger.setResumeAtReset(true);
    for (const id of "ABC") add(id, {}, id === "B" ? "host" : "phone");
    expect(ledger.record().resumeAtReset).toBe(true);
    ledger.holdFrom("phone");
    expect([order(), ledger.record().resumeAtReset]).toEqual(["B waiting, A held, C held, H held", false]);
    ledger.withdraw("B");
    expect(ledger.nextPrompt()).toBeUndefined();
  });
});

describe("steering", () => {
  test("it goes behind earlier steering and the prompt that is about to open a turn, and ahead of the rest", () => {
    const { ledger, add, order } = thread("A", "B", "C");
    add("S", { steer: true });
    ledger.sendNow("C");
    expect(order()).toBe("A waiting, S waiting, C waiting, B waiting");
    ledger.beginTurn(0, "A");
    ledger.markSent("S");
    add("T", { steer: true });
    expect(order()).toBe("A sent, S sent, C waiting, T waiting, B waiting");
  });

  test("Send now leaves the prompt that is about to open a turn as it is", () => {
    const { ledger, get } = thread("A");
    ledger.sendNow("A");
    expect(get("A")).toEqual({ id: "A", text: "A", state: "waiting" });
  });

  test("during a turn it overtakes even the first waiting prompt, and Send now on it again changes nothing", () => {
    const { ledger, order } = thread("A", "B", "C", "D");
    ledger.beginTurn(0, "A");
    for (const id of "CDC") ledger.sendNow(id);
    expect(order()).toBe("A sent, C waiting, D waiting, B waiting");
    ledger.sendNow("B");
    ledger.sendNow("C");
    expect(order()).toBe("A sent, C waiting, D waiting, B waiting");
  });

  test("Send now on a held prompt releases all, with the choices and as the sender's; on a waiting one it does not", () => {
    const { ledger, add, order, end, get, table } = thread("H", "I");
    end("stopped");
    for (const id of "AB") add(id);
    const choices = { model: "new", held: ["B", "I"] };
    ledger.sendNow("B", "phone", choices);
    expect([order(), get("B")?.model]).toEqual(["A waiting, B waiting, H held, I held", undefined]);
    ledger.sendNow("I", "phone", choices);
    expect(order()).toBe("A waiting, B waiting, I waiting, H waiting");
    expect([get("I"), get("H")?.model]).toMatchObject([{ model: "new", steer: true }, undefined]);
    ledger.holdFrom("phone");
    expect([order(), table.get("t")]).toMatchObject(["A waiting, B waiting, I held, H held", { queued: 4, held: 2 }]);
  });
});

describe("a turn", () => {
  test("stores its marker as it begins, and its outcome as the fate of the prompts that reached the journal", () => {
    const { ledger, add, order, end, clock } = thread("A", "S", "T", "B");
    ledger.beginTurn(7, "A");
    for (const id of "ST") ledger.markSent(id);
    expect(ledger.record()).toMatchObject({ turnMark: 7, turnPrompt: "A", queued: 1 });
    clock.advance(5);
    end("completed", ["A", "S", "B"]);
    const outcome = { kind: "completed" };
    expect([order(), ledger.fateOf("S")]).toEqual(["T waiting, B waiting", outcome]);
    expect(ledger.record()).toMatchObject({ turnMark: null, turnPrompt: null, outcome, updatedAt: clock.now() });
    add("A");
    ledger.beginTurn(9);
    expect([order(), ledger.record()]).toMatchObject([
      "T waiting, B waiting",
      { turnPrompt: null, outcome: undefined },
    ]);
  });

  test("that completes without having stored its prompt has failed, and that prompt is held with the reason", () => {
    const { ledger, order, end } = thread("A", "B");
    ledger.beginTurn(0, "A");
    end("completed");
    const reason = "The agent did not receive the prompt.";
    expect([order(), ledger.record().outcome]).toEqual(["B waiting, A held", { kind: "failed", reason }]);
    expect(ledger.fateOf("A")).toEqual({ kind: "held", reason });
    ledger.forgetOutcome();
    expect(ledger.fateOf("A")).toEqual({ kind: "held" });
  });

  test("that completes holds the waiting prompts that it is told to, and runs the steering that it missed", () => {
    const { ledger, order, end } = thread("A", "S", "B");
    ledger.beginTurn(0, "A");
    ledger.markSent("S");
    end("completed", ["A"], { holds: () => true });
    expect(order()).toBe("S waiting, B held");
  });

  test("that never began leaves the thread's time and its unfinished work as they were", () => {
    const { ledger, end, clock } = thread("A");
    ledger.beginTurn(0, "A");
    end("failed", ["A"]);
    const { updatedAt } = ledger.record();
    clock.advance(5);
    end("completed", [], { continues: true });
    expect([ledger.queue(), ledger.record()]).toMatchObject([
      [],
      { updatedAt, unfinished: true, outcome: { kind: "completed" } },
    ]);
  });

  test.each<[string, Partial<Prompt>, string[], string]>([
    ["never began", {}, [], "H held, A held, B held"],
    ["never began, and was to steer", { steer: true }, [], "A held, B held, H held"],
    ["began", {}, ["A"], "B held, H held"],
  ])("that %s places what it holds beside older held prompts", (_, content, reached, expected) => {
    const { ledger, add, order, end } = thread("H");
    end("stopped");
    add("A", content);
    add("B");
    ledger.beginTurn(0, "A");
    end("failed", reached);
    expect(order()).toBe(expected);
  });

  test("that never began puts its prompt among the held prompts in the order in which they were written", () => {
    const { ledger, add, order, end } = thread("A");
    add("H", {}, "phone");
    ledger.holdFrom("phone");
    end("unavailable");
    add("B");
    end("unavailable");
    expect(order()).toBe("A held, H held, B held");
  });

  test.each<[Outcome["kind"], Partial<Prompt> | undefined, boolean, boolean]>([
    ["failed", {}, true, true],
    ["interrupted", undefined, false, true],
    ["failed", {}, false, false],
    ["failed", { shell: true }, true, false],
    ["stopped", {}, true, false],
    ["stopped", {}, false, false],
    ["completed", {}, true, false],
    ["completed", undefined, false, false],
  ])("that ends as %s (prompt: %j, stored: %s) leaves work to resume: %s", (kind, content, stored, unfinished) => {
    const { ledger, add, end } = thread("/compact");
    if (content) add("A", content);
    ledger.beginTurn(0, content && "A");
    end(kind, stored ? ["A"] : []);
    expect(ledger.record()).toMatchObject({ unfinished, outcome: { kind } });
  });
});

describe("resuming", () => {
  function failed(...held: string[]) {
    const made = thread("turn");
    for (const id of held) made.add(id, { steer: true, unattended: true });
    made.ledger.beginTurn(0, "turn");
    made.end("failed", ["turn"]);
    return made;
  }

  test("puts a request to go on first, and the held prompts behind the waiting ones, each for a turn of its own", () => {
    const { ledger, add, order, get } = failed("H", "I");
    add("A", { unattended: true });
    ledger.resume("R", undefined, { model: "new", held: ["H"] });
    expect([order(), ledger.record().outcome]).toEqual(["R waiting, A waiting, H waiting, I waiting", undefined]);
    const text = expect.stringMatching(/^Continue the interrupted work/);
    expect(get("R")).toEqual({ id: "R", text, continuation: true, unattended: true, model: "new", state: "waiting" });
    expect([get("H")?.model, get("I")?.model, get("H")?.steer]).toEqual(["new", undefined, undefined]);
    ledger.holdFrom("host");
    expect(order()).toBe("R waiting, A held, H held, I held");
  });

  test("adds no second request for a repeated id", () => {
    const { ledger, order, end } = failed();
    ledger.resume("R");
    ledger.beginTurn(0, "R");
    end("failed", ["R"]);
    ledger.resume("R");
    expect(order()).toBe("");
  });

  test("adds no request where nothing is unfinished", () => {
    const { ledger, order, end } = thread("H");
    end("stopped");
    ledger.resume("R");
    expect(order()).toBe("H waiting");
  });

  test("after a restart goes on at once, if the user has chosen that", () => {
    const { ledger, end } = thread("A", "S", "B");
    ledger.beginTurn(0, "A");
    ledger.markSent("S");
    end("interrupted", ["A"], { continues: true, holds: () => false });
    expect(ledger.queue()).toMatchObject([{ continuation: true }, { id: "S", state: "waiting" }, { id: "B" }]);
  });
});

describe("access", () => {
  test.each([
    ["read-only", {}, ["full"], "read-only"],
    ["read-only", {}, ["ask", "full"], "read-only"],
    ["full", { maxAccess: "ask" }, ["full"], "ask"],
    ["full", { access: "ask" }, ["read-only", "full"], "read-only"],
    ["read-only", { access: "full" }, ["ask"], "ask"],
    ["ask", { access: "default" }, ["full"], "full"],
    ["default", {}, ["full"], "full"],
  ] as const)(
    "a prompt queued under %s with %j, in a thread then set to %j, runs with %s",
    (before, own, later, runs) => {
      const { ledger, add } = thread("other");
      ledger.setAccess(before);
      add("A", own);
      for (const access of later) ledger.setAccess(access);
      ledger.beginTurn(0, "A");
      expect(ledger.record().access).toBe(runs);
    },
  );

  test("a running prompt that returns to the queue is not tied to the restriction that the user has lifted", () => {
    const { ledger, add, get } = thread();
    ledger.setAccess("ask");
    add("A");
    ledger.beginTurn(0, "A");
    ledger.setAccess("full");
    expect(get("A")?.maxAccess).toBeUndefined();
  });

  test.each([
    ["unavailable", undefined],
    ["stopped", "ask"],
    [undefined, "ask"],
  ] as const)("after the outcome %s, a new level leaves a held prompt's own as %s", (kind, kept) => {
    const { ledger, add, end, get } = thread();
    add("held", { access: "ask" });
    end(kind ?? "failed");
    if (!kind) ledger.forgetOutcome();
    add("waiting", { access: "ask" });
    ledger.setAccess("default");
    expect([get("held")?.access, get("held")?.text, get("waiting")?.access]).toEqual([kept, "held", "ask"]);
  });
});
