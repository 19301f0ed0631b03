import { CircleDot, GitPullRequest } from "lucide-react";
import { contextKinds } from "tau/kit/view";
import { ISSUE, issues, PULL_REQUEST } from "./protocol.ts";
import { parseReference } from "./reference.ts";

export default [
  contextKinds.of({
    kind: ISSUE,
    icon: CircleDot,
    references: {
      async suggest({ peer }, cwd, query) {
        return (await peer.ask(issues, "search", { cwd, query })).map(({ reference, title, isRequest }) => ({
          name: reference,
          description: title,
          note: isRequest ? (reference.startsWith("!") ? "Merge request" : "Pull request") : "Issue",
        }));
      },
      takesPasted: (text) => parseReference(text)?.host !== undefined,
      load: async (workbench, id, reference) => (await import("./load.ts")).load(workbench, id, reference),
    },
  }),
  contextKinds.of({ kind: PULL_REQUEST, icon: GitPullRequest }),
];
