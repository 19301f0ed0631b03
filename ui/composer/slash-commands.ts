import { attempt, toast } from "../primitives/toasts.tsx";
import { commands } from "../slots.ts";
import type { Workbench } from "../workbench.ts";

/** Runs a workbench command if the draft starts with its `/name`. Returns whether it does. */
export function runSlashCommand(workbench: Workbench, id: string): boolean {
  const { drafts, registry } = workbench;
  const typed = drafts.of(id).text;
  const [, name, text] = /^\/(\S+)(?:\s+([^]+))?$/.exec(typed.trim()) ?? [];
  const command = registry.read(commands).findLast(({ slash }) => slash && slash === name);
  if (!command) return false;
  if (command.available?.(workbench) === false) toast(`/${name} is not available here.`);
  else if (text !== undefined && !command.takesText) toast(`/${name} does not accept arguments. Send it on its own.`);
  else {
    drafts.change(id, { text: "" });
    if (text === undefined) workbench.commands.run(command.id);
    else
      attempt(async () => {
        try {
          await command.run?.(workbench, text);
        } catch (error) {
          if (drafts.of(id).text === "") drafts.change(id, { text: typed });
          throw error;
        }
      });
  }
  return true;
}
