import { NotebookPen } from "lucide-react";
import { useEffect } from "react";
import * as tau from "tau/kit/view";
import { SettingRow, SettingsSection, Switch, useSetting } from "tau/kit/widgets";

const svg = '<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16"><circle cx="8" cy="8" r="8"/></svg>';
const icon = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
const icons = new tau.Store<ReadonlyMap<string, string>>(new Map());
const selected = new tau.Store<readonly string[]>([]);

function Note({ handle, params }: { handle: any; params: unknown }) {
  const { toast } = tau.useWorkbench();
  useEffect(() => handle.onClose(() => toast(`Note ${String(params)} has closed`)), [handle, params, toast]);
  const edit = (text: string) => {
    handle.setDirty(text !== "");
    handle.setTitle(`Note: ${text}`);
  };
  return <textarea aria-label="Note" data-takes-focus onChange={({ target }) => edit(target.value)} />;
}

function Page() {
  const setting = useSetting<boolean>("kitSettings", "test.sample/loud");
  return (
    <SettingsSection title="Sound">
      <SettingRow id="loud" label="Be loud" setting={setting}>
        <Switch label="Be loud" value={setting.value === true} onChange={setting.set} />
      </SettingRow>
    </SettingsSection>
  );
}

const says = (text: string) => ({ id: "Sample", View: () => <span>{text}</span> });

export default [
  tau.toolCards.of({ tool: "bash", View: ({ calls }) => <p>Card for {calls.length} command</p> }),
  tau.composerInlines.of(says("Inline from the kit")),
  tau.commands.of({
    id: "sample.quote",
    title: "Attach the jotting",
    run: (workbench) =>
      tau.attach(workbench, workbench.route.current.id, [new File(["milk"], "jot.txt", { type: "text/x-jotting" })]),
  }),
  tau.chipDetails.of({
    id: "Sample",
    View: ({ attachment, blob }) => attachment.mime === "text/x-jotting" && <p>A jotting of {blob.size} letters</p>,
  }),
  tau.draftActions.of(says("Pill from the kit")),
  tau.titleBar.of(says("Action from the kit")),
  tau.threadFacts.of(says("Fact from the kit")),
  tau.stageBar.of(says("Not on a phone"), ["web", "desktop"]),
  tau.sidebarSections.of({
    id: "Sample's section",
    View() {
      throw new Error("It is broken.");
    },
  }),
  tau.projectIcons.of(icons),
  tau.effects.of(({ project }) => {
    const mark = () => icons.set(new Map([[project.current ?? "", icon]]));
    mark();
    return project.subscribe(mark);
  }),
  tau.tabKinds.of({ kind: "note", icon: NotebookPen, View: Note }),
  tau.panels.of({
    id: "low",
    title: "Low panel",
    icon: NotebookPen,
    place: "drawer",
    View: () => <p>In the drawer</p>,
    Badge: () => "7",
  }),
  tau.commands.of({
    id: "sample.path",
    title: "Say the path",
    surface: "file-tab",
    run: (workbench) => workbench.toast(`In front: ${workbench.stage.activeTab?.id}`),
  }),
  tau.paletteSources.of({
    title: "Notes",
    rows: (workbench, query) =>
      tau.ranked(
        [1, 2].map((params) => ({
          id: String(params),
          label: `Jotting ${params}`,
          run: () => workbench.stage.openTab({ kind: "extension", tabKind: "note", params, title: `Note ${params}` }),
        })),
        query,
      ),
  }),
  tau.settingsPages.of({
    id: "sample",
    title: "Sample",
    icon: NotebookPen,
    scope: "both",
    View: Page,
    rows: () => [{ id: "loud", label: "Be loud" }],
  }),
  tau.modelSelection.of({ keys: selected, toggle: ({ key }) => selected.set([...selected.current, key]) }),
];
