import { openPanel, Store, type Workbench } from "tau/kit/view";
import { stateOf, type Scope } from "./kept.ts";

const MAX_THREADS = 100;

export function setScope(workbench: Workbench, thread: string, scope: Scope): void {
  const { scopes } = stateOf(workbench);
  const others = scopes.current.filter(([id]) => id !== thread).slice(-MAX_THREADS);
  scopes.set([...others, [thread, scope]]);
}

/** `text` is `working`, `branch`, `turn` or `turn <id>`. Without it, the scope stays. */
export function openReview(workbench: Workbench, text = ""): void {
  const [kind, turn] = text.trim().split(/\s+/);
  if (kind === "working" || kind === "branch" || kind === "turn")
    setScope(workbench, workbench.route.current.id, { kind, turn });
  else if (kind) throw new Error(`Review has no scope "${kind}". There are turn, working and branch.`);
  openPanel(workbench, "review");
}

/** The file that the list is to go to, once it shows that turn. */
export const wantedFile = new Store<{ turn: string; path?: string } | undefined>(undefined);

export function openTurnDiff(
  workbench: Workbench,
  thread: string,
  { turn, folder }: { turn: string; folder?: string },
  path?: string,
): void {
  workbench.navigation.chooseFolder(folder);
  setScope(workbench, thread, { kind: "turn", turn });
  wantedFile.set({ turn, path });
  openPanel(workbench, "review");
}
