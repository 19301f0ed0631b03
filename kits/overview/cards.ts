import { Transcript } from "tau/kit";
import type { ThreadRow, ThreadView } from "../common/api.ts";
import type { Card } from "./protocol.ts";

const MAX_LENGTH = 160;
/** What fits on two lines of a card, so that the latest words show. */
const SAID_LENGTH = 90;

export function isActive({ status, statuses = {} }: ThreadRow): boolean {
  return (
    status === "running" || status === "waiting" || Object.values(statuses).some(({ state }) => state === "running")
  );
}

function endOf(text: string): string {
  const plain = text
    .slice(-2 * SAID_LENGTH)
    .replaceAll(/\s+/g, " ")
    .trim();
  return (
    plain.length > SAID_LENGTH ? `…${plain.slice(-SAID_LENGTH).replace(/^\S{0,20} /, "")}` : plain
  ).toWellFormed();
}

function activityOf(
  { info, questions: [question] }: ThreadView,
  turn: Transcript.Item[],
): { text: string; subject?: string; words?: string } {
  const reported = Object.values(info.statuses ?? {}).find(({ state }) => state === "running");
  if (!info.phase && !question && reported) return { text: reported.label, words: reported.detail };
  const tools = turn.filter((item) => item.kind === "tool").filter(({ status }) => status === "running");
  const label = Transcript.liveLabel(info, question, turn, tools);
  if (question)
    return question.detail?.kind === "code"
      ? { ...label, subject: question.detail.text }
      : { text: label.text, words: question.title };
  const last = turn.at(-1);
  if (info.phase !== "working" || info.activity || tools.length > 0) return label;
  return { text: last?.kind === "assistant" && last.streaming ? "Writing a reply" : "Thinking" };
}

export function cardOf(view: ThreadView): Card {
  const {
    id,
    title,
    cwd,
    project,
    runtime,
    status,
    queued,
    held,
    updatedAt,
    startedAt,
    progress,
    statuses,
    model,
    usage,
  } = view.info;
  const turn = view.items.slice(view.items.findLastIndex(({ kind }) => kind === "user") + 1);
  const { text, subject, words } = activityOf(view, turn);
  const said = turn.findLast((item) => item.kind === "assistant" && item.text !== "")?.text;
  const { cost = 0, covered = 0, tokens = 0 } = usage ?? {};
  return {
    row: { id, title, cwd, project, runtime, status, queued, held, updatedAt, startedAt, progress, statuses },
    doing: text.slice(0, MAX_LENGTH).toWellFormed(),
    subject: subject?.replaceAll(`${cwd}/`, "").slice(0, MAX_LENGTH).toWellFormed(),
    said: words?.slice(0, MAX_LENGTH).toWellFormed() ?? (said && endOf(said)),
    model,
    cost,
    covered,
    tokens,
  };
}
