import { FileDiff } from "lucide-react";
import type { Contribution } from "tau/kit";
import { commands, deferred, panels, reviseWork, turnFooters } from "tau/kit/view";
import { commitThen } from "./protocol.ts";

type Details = Partial<Parameters<typeof commands.of>[0]>;

const command = (id: keyof typeof import("./commands.tsx"), title: string, details?: Details): Contribution =>
  commands.of({
    id: `review.${id}`,
    title,
    group: "Review",
    available: ({ navigation }) => navigation.projectOnScreen !== undefined,
    async run(workbench, text) {
      const place = (): string => `${workbench.route.current.id} ${workbench.navigation.addedFolderOnScreen}`;
      const asked = place();
      const actions = await import("./commands.tsx");
      // It would now commit or push in another project.
      if (place() === asked) await actions[id](workbench, text);
    },
    ...details,
  });

export default [
  panels.of({
    id: "review",
    title: "Review",
    icon: FileDiff,
    stageButton: true,
    perFolder: true,
    View: deferred(() => import("./panel.tsx")),
  }),
  turnFooters.of({ id: "Changed files", needs: "write", View: deferred(() => import("./turn-files.tsx")) }),
  commitThen.of(async (workbench, cwd, committed) =>
    (await import("./commit-dialog.tsx")).offerCommit(workbench, cwd, { tried: reviseWork, committed }),
  ),
  command("open", "Review the changes", { icon: FileDiff, keys: ["mod+shift+g"], slash: "diff", takesText: true }),
  command("commit", "Commit…"),
  command("push", "Push the branch"),
] satisfies Contribution[];
