import { CircleCheck, KeyRound } from "lucide-react";
import { type ReactNode, useCallback, useEffect } from "react";
import { counted, modelsOf, threads } from "tau/kit";
import {
  Button,
  format,
  ProjectMark,
  Skeleton,
  stateOfRuntime,
  useLoaded,
  useRuntimes,
  useWatched,
  useWorkbench,
} from "tau/kit/view";
import { AccessChoice } from "./access-choice.tsx";
import { survey } from "./protocol.ts";

const SHOWN_PROJECTS = 4;

function Row({
  mark,
  name,
  about,
  children,
}: {
  mark: ReactNode;
  name: string;
  about: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <li>
      {mark}
      <div className="grow">
        <p className="cut">{name}</p>
        <p className="quiet">{about}</p>
      </div>
      {children}
    </li>
  );
}

/** `leave` is called before it leads somewhere else. */
export default function Guide({ leave }: { leave?: () => void }): ReactNode {
  const { peer, host, catalogOf, navigation } = useWorkbench();
  const home = useWatched(host, (info) => info.home);
  const models = useWatched(catalogOf("pi"), (catalog) => catalog?.models.length);
  const { value, error } = useLoaded(
    useCallback(() => Promise.all([peer.ask(survey, "look", {}), peer.ask(threads, "projects", {})]), [peer]),
  );
  const [{ repositories = [] } = {}, known = []] = value ?? [];
  const listed = useWatched(host, (info) => info.runtimes);
  useEffect(() => listed?.forEach(({ id }) => peer.send(modelsOf(id), "refresh", {})), [peer, listed]);
  const agents = useRuntimes();
  const found = agents.filter(({ catalog }) => catalog?.program?.executable);
  const missing = agents.filter(({ catalog }) => catalog?.program?.state === "missing").map(({ label }) => label);
  const toAdd = repositories.filter((path) => known.every((project) => project.path !== path)).slice(0, SHOWN_PROJECTS);
  const then = (go: () => void) => (): void => {
    leave?.();
    go();
  };
  const ready = models === undefined ? "Looking for its models…" : `Ready, with ${counted(models, "model")}.`;
  return (
    <div className="onboarding stack">
      <h3>Agents</h3>
      <ul aria-label="Agents">
        <Row
          mark={models === 0 ? <KeyRound data-tone="ask" /> : <CircleCheck data-tone="good" />}
          name="Pi"
          about={`Comes with Tau. ${models === 0 ? "It needs a sign-in, an API key or a local model server." : ready}`}
        >
          <Button
            look={models === 0 ? "primary" : "plain"}
            onClick={then(() => navigation.openSettings("providers", models === 0 ? "add" : undefined))}
          >
            {models === 0 ? "Set up…" : "Providers…"}
          </Button>
        </Row>
        {found.map((runtime) => (
          <Row
            key={runtime.id}
            mark={stateOfRuntime(runtime).ready ? <CircleCheck data-tone="good" /> : <KeyRound data-tone="ask" />}
            name={runtime.label}
            about={`Found at ${format.shortPath(runtime.catalog?.program?.executable ?? "", home)}: ${stateOfRuntime(runtime).text}.`}
          >
            {stateOfRuntime(runtime).ready ? (
              <Button
                aria-label={`Start a thread on ${runtime.label}`}
                onClick={then(() => navigation.openDraft(navigation.projectOnScreen, { runtime: runtime.id }))}
              >
                Start a thread
              </Button>
            ) : (
              <Button
                aria-label={`Set up ${runtime.label}`}
                onClick={then(() => navigation.openRuntimeCard(runtime.id))}
              >
                Set up…
              </Button>
            )}
          </Row>
        ))}
      </ul>
      {missing.length > 0 && <p className="quiet">Not installed: {missing.join(", ")}.</p>}
      <h3>Access</h3>
      <AccessChoice preselects={!leave} />
      <h3>Projects to add</h3>
      {toAdd.length > 0 ? (
        <ul aria-label="Projects to add">
          {toAdd.map((path) => (
            <Row
              key={path}
              mark={<ProjectMark path={path} />}
              name={format.folderName(path)}
              about={format.shortPath(path, home)}
            >
              <Button
                aria-label={`Start a thread in ${format.folderName(path)}`}
                onClick={then(() => navigation.openDraft(path))}
              >
                Start a thread
              </Button>
            </Row>
          ))}
        </ul>
      ) : value || error ? (
        <p className="quiet">
          {error ? `Tau could not look for projects: ${error}` : "No new Git repository is in the usual places."} A new
          thread's project button takes any folder.
        </p>
      ) : (
        <Skeleton label="Looking for projects" lines={2} />
      )}
    </div>
  );
}
