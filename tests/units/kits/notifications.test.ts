import { expect, test } from "vitest";
import { occasionOf } from "../../../kits/notifications/occasions.ts";

test.each([
  ["running", "idle", "done"],
  ["running", "limited", "failed"],
  ["waiting", "interrupted", "failed"],
  [undefined, "waiting", "waiting"],
  ["waiting", "waiting", undefined],
  ["waiting", "running", undefined],
  ["failed", "idle", undefined],
  [undefined, "failed", undefined],
] as const)("a status change from %s to %s gives the notification %s", (before, now, occasion) =>
  expect(occasionOf(before, now)).toBe(occasion),
);
