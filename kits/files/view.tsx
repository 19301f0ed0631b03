import { Files, FileText, Save, TextSearch } from "lucide-react";
import { type Contribution, host } from "tau/kit";
import {
  commands,
  contextKinds,
  deferred,
  documentSource,
  format,
  openPanel,
  panels,
  stageBar,
  type Workbench,
} from "tau/kit/view";
import { changedViewOf } from "./changed-view.ts";
import { mediaTypeOf } from "./media-types.ts";
import { files } from "./protocol.ts";

const hasProject = ({ navigation }: Workbench): boolean => navigation.projectOnScreen !== undefined;

export default [
  documentSource.of({
    viewsOf(path) {
      if (/\.(md|markdown|svg)$/i.test(path)) return ["source", "preview", "diff"];
      return mediaTypeOf(path) ? ["preview"] : ["source", "diff"];
    },
    View: deferred(() => import("./document.tsx")),
    realPath: ({ peer }, file) => peer.ask(files, "real-path", file),
    changed: async ({ peer }, cwd) => (await peer.ask(files, "changed", { cwd })).map(({ path }) => path),
  }),
  contextKinds.of({ kind: "file-lines", icon: FileText, Detail: deferred(() => import("./lines-detail.tsx")) }),
  stageBar.of({ id: "unsaved-files", needs: "write", View: deferred(() => import("./unsaved-tabs.ts")) }),
  panels.of({
    id: "files",
    title: "Files",
    icon: Files,
    stageButton: true,
    narrow: true,
    perFolder: true,
    View: deferred(() => import("./panel.tsx")),
  }),
  commands.of({
    id: "files.show",
    title: "Show the files",
    group: "Files",
    icon: Files,
    keys: ["mod+shift+e"],
    available: hasProject,
    run(workbench, text) {
      changedViewOf.set(text === "changed" ? workbench.route.current.id : undefined);
      openPanel(workbench, "files");
    },
  }),
  commands.of({
    id: "files.open",
    title: "Open a file…",
    group: "Files",
    icon: FileText,
    keys: ["mod+p"],
    available: hasProject,
    menu: {
      title: "Open a file",
      async rows({ navigation, peer, stage }, typed) {
        const cwd = navigation.folderOnScreen ?? "";
        const [, query = "", line] = /^(.*?)(?::(\d{0,9}))?$/s.exec(typed) ?? [];
        return (await peer.ask(host, "files", { cwd, query })).map((path) => ({
          id: path,
          label: format.folderName(path),
          icon: <FileText />,
          note: path.slice(0, Math.max(0, path.lastIndexOf("/"))),
          run: () => stage.openFile({ cwd, path, line: Number(line) || undefined }, { preview: false }),
        }));
      },
    },
  }),
  commands.of({
    id: "files.search",
    title: "Search in the project…",
    group: "Files",
    icon: TextSearch,
    keys: ["mod+alt+f"],
    available: hasProject,
    menu: {
      title: "Search in the project",
      rows: async (workbench, query) => (await import("./search-rows.tsx")).searchRows(workbench, query),
    },
  }),
  commands.of({
    id: "files.save",
    title: "Save the file",
    group: "Files",
    icon: Save,
    keys: ["mod+s"],
    when: "stageFocus",
    available: ({ stage }) => stage.activeTab?.target.kind === "file",
    async run(workbench) {
      const [cwd = "", tab] = [workbench.navigation.projectOnScreen, workbench.stage.activeTab?.target];
      const { buffersOf } = await import("./buffers.ts");
      if (tab?.kind === "file")
        buffersOf(workbench)
          .find({ cwd: tab.folder ?? cwd, path: tab.path })
          ?.actor.send({ type: "save" });
    },
  }),
] satisfies Contribution[];
