import { expect, test } from "vitest";
import { withCall } from "../../../kits/pi-ui/board.ts";
import { BLANK } from "../../../kits/pi-ui/protocol.ts";

const after = (...calls: [string, ...unknown[]][]) =>
  calls.reduce((board, [method, ...args]) => withCall(board, { method, args }), BLANK);

test("a status keeps its position when it changes, and is removed when it is cleared", () => {
  const { statuses } = after(
    ["setStatus", "a", "one"],
    ["setStatus", "b", 2],
    ["setStatus", "c", "three"],
    ["setStatus", "a", "\u001b[31mred\u001b[0m\nline"],
    ["setStatus", "c", undefined],
    ["setStatus", "never set", undefined],
  );
  expect(statuses.map(({ text }) => text)).toEqual(["red line", "2"]);
});

test("a widget that is replaced by a terminal component shows nothing", () => {
  expect(after(["setWidget", "a", ["text"]], ["setWidget", "a", () => {}]).widgets).toEqual([]);
});

test("the stored UI state stays small, however much an extension shows", () => {
  const lines = Array.from({ length: 500 }, () => "x".repeat(5000));
  const { widgets } = after(...lines.slice(0, 40).map((_, at): [string, ...unknown[]] => ["setWidget", at, lines]));
  expect([widgets.length, widgets[0]!.lines.length, widgets[0]!.lines[0]!.length]).toEqual([12, 11, 300]);
});
