// An ACP agent that plans its work, sends something that no client knows, and waits as Cursor does.
import { Readable, Writable } from "node:stream";
import { agent, ndJsonStream, PROTOCOL_VERSION, RequestError } from "@agentclientprotocol/sdk";

const STEPS = ["Read the tide tables", "Repaint the lighthouse and both of its outbuildings", "Test the foghorn"];
const cancelled = Promise.withResolvers<void>();

agent({ name: "stand-in" })
  .onRequest("initialize", () => ({ protocolVersion: PROTOCOL_VERSION, agentCapabilities: { loadSession: true } }))
  .onRequest("session/new", () => ({ sessionId: "only" }))
  .onRequest("session/load", () => ({}))
  .onNotification("session/cancel", () => cancelled.resolve())
  .onRequest("session/prompt", async ({ params: { sessionId, prompt }, client }) => {
    if (JSON.stringify(prompt.at(-1)).includes("Fail"))
      throw new RequestError(-32_603, "Internal error", '{"error":{"message":"The harbour is closed","code":"h7"}}');
    const update = (sessionUpdate, fields) =>
      client.notify("session/update", { sessionId, update: { sessionUpdate, ...fields } });
    const plan = (at) =>
      update("plan", {
        entries: STEPS.map((content, index) => ({
          content,
          priority: "medium",
          status: index < at ? "completed" : index === at ? "in_progress" : "pending",
        })),
      });
    await plan(0);
    for (const metres of [3, 4]) await client.notify("_harbour/tide", { metres });
    const options = ["White", "Red"].map((label) => ({ id: label.toLowerCase(), label }));
    const answer = await client.request("cursor/ask_question", {
      questions: [{ id: "q", prompt: "Colour?", options }],
    });
    const text = `Painting it ${answer.outcome.answers[0].selectedOptionIds[0]}.`;
    await update("agent_message_chunk", { content: { type: "text", text } });
    await plan(1);
    await update("tool_call", { toolCallId: "c", kind: "execute", title: "paint --all", status: "in_progress" });
    await cancelled.promise;
    await update("tool_call_update", { toolCallId: "c", status: "failed" });
    return { stopReason: "cancelled" };
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>));
