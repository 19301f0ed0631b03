import { rm } from "node:fs/promises";
import { doctorProtocol, Refusal, threadAt, threads } from "tau/kit";
import { actors, defineTool, type HostPart, media, observers, serve, services } from "tau/kit/host";
import type * as z from "zod/mini";
import type { Peer } from "../common/api.ts";
import { Screenshots } from "../preview/host-api.ts";
import { displaysFolder } from "./private-display.ts";
import { SCREEN_PREFIX, type ScreenKind, screenProtocol } from "./protocol.ts";
import { readSettings, whatIsMissing } from "./requirements.ts";
import { ThreadScreen } from "./thread-screen.ts";
import { TOOLS, type ToolUse } from "./tools.ts";

const MAX_DISPLAYS = 8;

async function stopRunningTurn(peer: Peer, thread: string): Promise<void> {
  const [row] = await peer.ask(threads, "rows", { ids: [thread] });
  if (row?.status === "running" || row?.status === "waiting") await peer.ask(threadAt(thread), "stop", {});
}

export default (async (host) => {
  const { peer } = host;
  // A host that was killed has left its displays' folders.
  await rm(displaysFolder((await peer.ask(services, "folders", {})).state), { recursive: true, force: true });
  const screenshots = new Screenshots(host, "computer-use");
  const screens = new Map<string, ThreadScreen>();
  host.signal.addEventListener("abort", () => screens.forEach((screen) => void screen.close()));

  function checkRoom(thread: string, kind: ScreenKind): void {
    const others = [...screens].flatMap(([id, { status }]) => (id === thread ? [] : (status.kind ?? [])));
    if (kind === "real" && others.includes("real"))
      throw new Refusal(
        "busy",
        "Another thread is using the user's screen. The user can stop it in its Computer panel.",
      );
    if (others.length >= MAX_DISPLAYS)
      throw new Refusal(
        "busy",
        `${MAX_DISPLAYS} other threads have a display open. The user can stop one in its Computer panel.`,
      );
  }

  function screenFor(thread: string): ThreadScreen {
    const screen = screens.get(thread) ?? new ThreadScreen(host, (kind) => checkRoom(thread, kind));
    screens.set(thread, screen);
    return screen;
  }

  function serveScreen(thread: string): ReturnType<typeof serve> {
    const screen = screenFor(thread);
    return serve(
      screenProtocol,
      {
        frame: ({ seen }) => screen.frame(seen),
        input: ({ batch, events }) => screen.input(batch, events),
        "take-over": () => screen.control.send({ type: "take-over" }),
        "hand-back": () => screen.control.send({ type: "hand-back" }),
        async stop() {
          await Promise.all([screen.close(), stopRunningTurn(peer, thread)]);
        },
      },
      screen.feed,
    );
  }

  const doctor = serve(doctorProtocol, {
    async examine() {
      const [{ usesRealScreen }, env] = await Promise.all([readSettings(peer), peer.ask(services, "environment", {})]);
      const remedy = whatIsMissing(process.platform, usesRealScreen, env);
      const text = `has what it needs for ${usesRealScreen ? "your screen" : "private displays"}`;
      return [
        {
          subject: "Computer Use",
          ...(remedy ? { level: "warning" as const, text: "cannot start", remedy } : { level: "ok" as const, text }),
        },
      ];
    },
  });

  return [
    ...Object.entries(TOOLS).map(([tool, { parameters, ...offer }]) =>
      defineTool({
        ...offer,
        name: `computer_${tool}`,
        parameters: parameters as z.ZodMiniType,
        async run(call) {
          const { text, picture } = await screenFor(call.thread).call({ tool, input: call.input } as ToolUse, call);
          if (!picture) return text;
          await screenshots.add(call.thread, "Screen", picture.bytes, picture.mime);
          return { text, images: [{ mime: picture.mime, data: picture.bytes.toString("base64") }] };
        },
      }),
    ),
    actors.of((path) => {
      if (path === "doctor") return doctor;
      return path.startsWith(SCREEN_PREFIX) ? serveScreen(path.slice(SCREEN_PREFIX.length)) : undefined;
    }),
    media.of(screenshots),
    observers.of(async (event) => {
      if (event.type === "stop-asked") screens.get(event.thread)?.control.send({ type: "turn-stopped" });
      if (event.type === "thread-trashed" || event.type === "thread-deleted") await screens.get(event.thread)?.close();
      if (event.type === "thread-deleted") await screenshots.erase(event.thread);
    }),
  ];
}) satisfies HostPart;
