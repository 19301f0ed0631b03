import { composerInlines, draftActions, fileOpener, projectIcons, toast, toolCards } from "tau/kit/view";

const svg = '<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16"><circle cx="8" cy="8" r="8"/></svg>';
const icon = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));

export default [
  toolCards.of({ tool: "bash", View: ({ calls }) => <p>Card for {calls.length} command</p> }),
  fileOpener.of((_, { path }) => toast(`The kit opens ${path}`)),
  composerInlines.of({ id: "Sample", View: () => <p>Inline from the kit</p> }),
  draftActions.of({ id: "Sample", View: () => <p>Pill from the kit</p> }),
  projectIcons.of({ current: new Map([["PROJECT_PATH", icon]]), subscribe: () => () => {} }),
];
