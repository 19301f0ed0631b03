import { ChevronDown, Flag, Plus, Server, Target, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import {
  Button,
  commands as commandSlot,
  Menu,
  RuntimeMark,
  Spinner,
  useSlot,
  useStore,
  useWatched,
  useWorkbench,
} from "tau/kit/view";
import { type ComposerState, type MenuEntry, useKitSettings } from "../common/api.ts";
import { goalIn } from "../goals/api.ts";
import { checkKey, entrantRows, starting } from "./actions.ts";
import { KIT } from "./protocol.ts";
import { keys, roster } from "./roster.ts";

/** Chooses where the entrants run, if the user has remote hosts that accept agents. */
function HostMenu(): ReactNode {
  const { whereabouts } = useWorkbench();
  const { stored } = roster.current;
  const chosen = useStore(stored).machine;
  const others = useWatched(whereabouts.machines)?.filter(({ agents }) => agents) ?? [];
  if (whereabouts.machine !== undefined || (others.length === 0 && chosen === undefined)) return null;
  const choices = [
    { id: undefined, name: "This computer" },
    { id: "auto", name: "The least busy machines" },
    ...others,
  ];
  const name = choices.find(({ id }) => id === chosen)?.name ?? "A machine that was removed";
  const entries = (): MenuEntry[] =>
    choices.map(({ id, name: label }) => ({
      label,
      checked: id === chosen,
      run: () => stored.set({ ...stored.current, machine: id }),
    }));
  return (
    <Menu entries={entries}>
      <Button look="ghost" icon={Server}>
        Race on: {name}
        <ChevronDown />
      </Button>
    </Menu>
  );
}

function Check({ cwd }: { cwd: string }): ReactNode {
  const { storage } = useWorkbench();
  const settings = useKitSettings(cwd);
  const usual = settings?.[`${KIT}/check`] ?? settings?.["tau.goals/check"];
  const [typed, setTyped] = useState(storage.get(checkKey(cwd)) ?? "");
  const change = (text: string): void => {
    setTyped(text);
    storage.set(checkKey(cwd), text.trim() || null);
  };
  return (
    <label className="race-check">
      Check
      <input
        className="field"
        value={typed}
        spellCheck={false}
        autoCapitalize="off"
        placeholder={typeof usual === "string" ? usual : "A command that judges each result"}
        onChange={({ target }) => change(target.value)}
      />
    </label>
  );
}

export default function Bar({ composer: { id, cwd, draft } }: { composer: ComposerState }): ReactNode {
  const { composers, commands } = useWorkbench();
  useStore(keys);
  const busy = useStore(starting);
  const entries = roster.current.of(id);
  const hasGoal = goalIn(draft.kitOptions) !== undefined;
  const canIterate = useSlot(commandSlot).some((command) => command.id === "goals.until");
  const remove = (key: string): void => {
    roster.current.set(entries.filter((entry) => entry.key !== key));
    composers.focus();
  };
  return (
    <section className="race-bar" aria-label="Race">
      <div className="race-roster">
        <strong>{busy ? <Spinner /> : <Flag />} Race</strong>
        {entries.map(({ key, runtime, label }) => (
          <Button key={key} look="pill" aria-label={`Remove ${label}`} onClick={() => remove(key)}>
            <RuntimeMark runtime={runtime} />
            <span className="cut">{label}</span>
            <X />
          </Button>
        ))}
        <Button look="ghost" icon={Plus} onClick={() => commands.openPalette({ title: "Race", rows: entrantRows })}>
          Add a model
        </Button>
        <HostMenu />
        {!hasGoal && canIterate && (
          <Button
            look="ghost"
            icon={Target}
            tooltip="Hands a failed check back to its entrant."
            onClick={() => commands.run("goals.until")}
          >
            Let them iterate…
          </Button>
        )}
      </div>
      {cwd !== undefined && !hasGoal && <Check key={cwd} cwd={cwd} />}
      <p className="quiet">Each works in a worktree of its own. Uncommitted changes stay behind.</p>
    </section>
  );
}
