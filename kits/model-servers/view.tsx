import { Server } from "lucide-react";
import type { Contribution } from "tau/kit";
import { commands, deferred, runtimeSections } from "tau/kit/view";

const ServerDialog = deferred(() => import("./dialog.tsx"));

export default [
  runtimeSections.of({
    id: "Model servers",
    place: "providers",
    needs: "write",
    View: deferred(() => import("./section.tsx")),
  }),
  commands.of({
    id: "model-servers.add",
    title: "Add a model server, such as Ollama or LM Studio…",
    group: "Models",
    icon: Server,
    run: ({ overlay }) => overlay.set(<ServerDialog />),
  }),
] satisfies Contribution[];
