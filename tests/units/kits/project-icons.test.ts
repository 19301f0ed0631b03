import { expect, test, vi } from "vitest";
import { Store } from "../../../machines/client/store.ts";
import { projectIcons } from "../../../ui/slots.ts";

test("a later kit's icon wins, and listeners are told when a kit's icon changes", () => {
  const first = new Store(
    new Map([
      ["/a", "first a"],
      ["/b", "first b"],
    ]),
  );
  const second = new Store(new Map<string, string>());
  const icons = projectIcons.combine([first, second]);
  const heard = vi.fn<() => void>();
  const stop = icons.subscribe(heard);
  second.set(new Map([["/a", "second a"]]));
  expect(Object.fromEntries(icons.current)).toEqual({ "/a": "second a", "/b": "first b" });
  stop();
  second.set(new Map());
  expect(heard).toHaveBeenCalledOnce();
});
