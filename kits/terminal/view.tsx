import { SquareTerminal } from "lucide-react";
import type { Contribution } from "tau/kit";
import { commands, contextKinds, deferred, panels, type Workbench } from "tau/kit/view";
import type * as Actions from "./actions.ts";
import { shared } from "./shared.ts";

const hasProject = ({ navigation }: Workbench): boolean => navigation.projectOnScreen !== undefined;
const isShown = (): boolean => shared.current.panel !== undefined;
const IN_TERMINAL = { when: "terminalFocus", available: isShown };

function terminalCommand(
  action: keyof typeof Actions,
  title: string,
  more: Partial<Parameters<typeof commands.of>[0]>,
): Contribution {
  return commands.of({
    id: `terminal.${action}`,
    title,
    group: "Terminal",
    icon: SquareTerminal,
    available: hasProject,
    run: async (workbench, text) => (await import("./actions.ts"))[action](workbench, text),
    ...more,
  });
}

// The chords are ones that a terminal cannot send to a program.
export default [
  shared.effect,
  panels.of({
    id: "terminal",
    title: "Terminal",
    icon: SquareTerminal,
    place: "drawer",
    stageButton: true,
    View: deferred(() => import("./panel.tsx")),
  }),
  contextKinds.of({ kind: "terminal-output", icon: SquareTerminal }),
  terminalCommand("toggle", "Show or hide the terminal", { keys: ["ctrl+`"] }),
  terminalCommand("run", "New terminal", { slash: "terminal", takesText: true }),
  terminalCommand("leave", "Move focus out of the terminal", {
    ...IN_TERMINAL,
    keys: ["ctrl+shift+l"],
    unlisted: true,
  }),
  terminalCommand("splitRight", "Split the terminal right", { ...IN_TERMINAL, keys: ["ctrl+shift+h"] }),
  terminalCommand("splitBelow", "Split the terminal down", { ...IN_TERMINAL, keys: ["ctrl+shift+b"] }),
  terminalCommand("next", "Next terminal", { ...IN_TERMINAL, keys: ["ctrl+shift+y"] }),
  terminalCommand("quote", "Add the terminal's text to the prompt", { ...IN_TERMINAL, keys: ["ctrl+shift+a"] }),
  terminalCommand("close", "Close the terminal", { ...IN_TERMINAL, keys: ["ctrl+shift+x"] }),
] satisfies Contribution[];
