import { commands, type MenuEntry, runCommand, type Workbench } from "tau/kit/view";

/** Other kits' commands that review, commit and publish a branch's work. */
const PUBLISH_COMMANDS = ["review.open", "review.commit", "review.push", "requests.open", "requests.visit"];

export function shippingEntries(workbench: Workbench): MenuEntry[] {
  return PUBLISH_COMMANDS.flatMap((wanted) => workbench.registry.read(commands).find(({ id }) => id === wanted) ?? [])
    .filter(({ available }) => available?.(workbench) !== false)
    .map(({ id, title }) => ({ label: title, run: () => runCommand(workbench, id) }));
}
