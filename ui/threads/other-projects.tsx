// The part of the project picker that lists remote hosts' projects.
import { Folder } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { logInPage } from "../../machines/client/device/page-log.ts";
import { readOnce } from "../../machines/client/link/watching.ts";
import type { Peer } from "../../machines/protocol/actor.ts";
import { host } from "../../machines/protocol/host.ts";
import { messageOf, Refusal } from "../../machines/protocol/refusal.ts";
import { threads } from "../../machines/protocol/threads.ts";
import { useSlot } from "../hooks.ts";
import { type ProjectPlace, remoteIcon } from "./slots.ts";

type Answer = { peer: Peer; home: string; paths: string[] } | { problem: string };

async function answerOf(place: ProjectPlace): Promise<Answer> {
  try {
    const peer = await place.reach();
    const [{ home }, projects] = await Promise.all([readOnce(peer, host), peer.ask(threads, "projects", {})]);
    return { peer, home, paths: projects.filter(({ missing }) => !missing).map(({ path }) => path) };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

/** Each remote host answers separately, so that an unreachable one blocks no other. */
export function useAnswers(places: readonly ProjectPlace[]): ReadonlyMap<ProjectPlace, Answer> {
  const [answers, setAnswers] = useState(new Map<ProjectPlace, Answer>());
  useEffect(() => {
    for (const place of places)
      void answerOf(place).then((answer) => setAnswers((known) => new Map(known).set(place, answer)));
  }, [places]);
  return answers;
}

/** Kits publish icons by path, and the same path on the local host may be another project. */
export function RemoteMark({ peer, path }: { peer: Peer; path: string }): ReactNode {
  const find = useSlot(remoteIcon);
  const [icon, setIcon] = useState<string>();
  useEffect(() => {
    const found = find?.(peer, path)
      .catch(Refusal.ignore("not-found", "forbidden"))
      .catch(logInPage("A project's icon on another machine could not be loaded"));
    void found?.then(setIcon);
    return () => void found?.then((address) => address && URL.revokeObjectURL(address));
  }, [find, peer, path]);
  return icon ? <img className="lucide project-mark" src={icon} alt="" /> : <Folder />;
}
