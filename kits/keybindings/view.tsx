import type { Contribution } from "tau/kit";
import { effects, Keys, Store, userKeymap, type Workbench } from "tau/kit/view";
import { ACTIONS, keyFile } from "./protocol.ts";
import { offerShortcuts } from "./shortcuts.ts";
import { fromPi, toPi } from "./spelling.ts";

type Keymap = NonNullable<ReturnType<Parameters<typeof userKeymap.of>[0]["read"]>>;

const inPi = new Store<Keymap>({});
let merged: { pis: Keymap; own: Keymap | undefined; keymap: Keymap } | undefined;

function followFile({ toast, peer }: Workbench): () => void {
  const watch = peer.watch(keyFile);
  watch.subscribe(() => {
    if (watch.current.status !== "ready") return;
    const { keys, problem } = watch.current.state;
    if (problem) toast(problem, { level: "warning" });
    const set = [...ACTIONS].filter(([, action]) => keys[action]);
    inPi.set(Object.fromEntries(set.map(([command, action]) => [command, keys[action]?.map(fromPi)])));
  });
  return () => {
    watch.close();
    inPi.set({});
  };
}

export default [
  effects.of(followFile),
  effects.of(offerShortcuts),
  userKeymap.of({
    read({ config }) {
      const [pis, own] = [inPi.current, config.host.get("keybindings")];
      if (merged?.pis !== pis || merged.own !== own) merged = { pis, own, keymap: { ...pis, ...own } };
      return merged.keymap;
    },
    subscribe({ config }, listener) {
      const stops = [config.host.subscribe(listener), inPi.subscribe(listener)];
      return () => stops.forEach((stop) => stop());
    },
    async save({ config, peer }, command, entry) {
      const saveInTau = (value: typeof entry): Promise<void> =>
        config.host.write("host", { key: "keybindings", entry: command }, value);
      const action = ACTIONS.get(command);
      const chords = entry?.filter((binding) => typeof binding === "string");
      // Pi's file has no place for a condition.
      if (action === undefined || chords?.length !== entry?.length) return saveInTau(entry);
      if (entry || inPi.current[command])
        await peer.ask(keyFile, "set", { action, keys: chords?.map((chord) => toPi(chord, Keys.IS_MAC)) });
      if (config.host.get("keybindings")?.[command]) await saveInTau(undefined);
    },
  }),
] satisfies Contribution[];
