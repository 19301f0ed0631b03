import type { Cli } from "tau/kit/cli";
import { levelOf, limitAt, percentUsed } from "./limits.ts";
import { quota } from "./protocol.ts";

const NOTES = { near: "Nearly reached", reached: "Reached" };

async function show(cli: Cli, json = false): Promise<void> {
  const accounts = await (await cli.reach()).ask(quota, "list", {});
  const rows = accounts.flatMap(({ runtime, label: account, limits }) =>
    limits.map((limit) => ({ runtime, account, ...limitAt(limit, Date.now()) })),
  );
  if (json) return cli.printJson(rows);
  if (rows.length === 0)
    return cli.tell(
      "No account has reported a limit yet. Codex and Claude Code report theirs when you use them with a subscription.",
    );
  cli.printTable(
    rows.map((row) => {
      const level = levelOf(row);
      const resets = row.resetsAt === undefined ? "" : `resets ${cli.formatTime(row.resetsAt)}`;
      const asOf = `as of ${cli.formatTime(row.reportedAt)}`;
      return [row.account, row.label, `${100 - percentUsed(row)}% left`, resets, asOf, level ? NOTES[level] : ""];
    }),
  );
}

export default function addCommands(cli: Cli): void {
  cli
    .command("quota")
    .helpGroup("Agents:")
    .description("show what is left of each account's limits")
    .option("--json", "print [{ runtime, account, id, label, used, resetsAt, reportedAt }]; `used` is from 0 to 1")
    .action(({ json }: { json?: boolean }) => show(cli, json));
}
