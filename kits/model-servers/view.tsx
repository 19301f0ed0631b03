import { Server } from "lucide-react";
import type { Contribution } from "tau/kit";
import { commands, deferred, providerSections } from "tau/kit/view";

const ServerDialog = deferred(() => import("./dialog.tsx"));

export default [
  providerSections.of({ id: "Model servers", needs: "write", View: deferred(() => import("./section.tsx")) }),
  commands.of({
    id: "model-servers.add",
    title: "Add a model server, such as Ollama or LM Studio…",
    group: "Models",
    icon: Server,
    run: ({ overlay }) => overlay.set(<ServerDialog />),
  }),
] satisfies Contribution[];
