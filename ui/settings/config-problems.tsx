import { FileWarning } from "lucide-react";
import type { ReactNode } from "react";
import type { ConfigFile } from "../../machines/protocol/settings.ts";
import { shortPath } from "../../machines/words.ts";
import { useStore, useWatched } from "../hooks.ts";
import { Callout } from "../primitives/feedback.tsx";
import { useWorkbench } from "../workbench.ts";

const SHOWN_PROBLEMS = 4;

/** What is wrong with the config files of the host and a project. */
export function ConfigProblems({ project, owner }: { project?: string; owner?: ConfigFile["owner"] }): ReactNode {
  const { config, host } = useWorkbench();
  const home = useWatched(host, (info) => info.home);
  const [own, hosts] = [useStore(config.of(project)), useStore(config.host)];
  const faulty = (own ?? hosts)?.files.filter(
    (file) => file.problems.length > 0 && (owner ?? file.owner) === file.owner,
  );
  return faulty?.map(({ path, problems, broken, owner: reader }) => {
    const more = problems.length > SHOWN_PROBLEMS ? [`and ${problems.length - SHOWN_PROBLEMS} more`] : [];
    const meanwhile = !broken
      ? "The rest of the file still applies."
      : `Until you fix it, ${reader === "pi" ? "Pi ignores it" : "its last valid settings apply"} and Tau does not write to it.`;
    return (
      <Callout
        key={path}
        level="warning"
        icon={FileWarning}
        title={`${shortPath(path, home)} ${broken ? "cannot be read" : "has an invalid value"}`}
      >
        <p>{`${[...problems.slice(0, SHOWN_PROBLEMS), ...more].join("\n")}\n${meanwhile}`}</p>
      </Callout>
    );
  });
}
