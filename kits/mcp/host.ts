import { doctorProtocol } from "tau/kit";
import { actors, type HostPart, serve } from "tau/kit/host";
import { setups, worker } from "./protocol.ts";

/** The worker does everything, because it loads the agents' SDKs and starts their programs. */
export default (({ peer }) => {
  const served = serve(setups.protocol, {
    servers: (request) => peer.ask(worker, "servers", request),
    "add-server": (request) => peer.ask(worker, "add-server", request),
    "switch-server": (request) => peer.ask(worker, "switch-server", request),
    "remove-server": (request) => peer.ask(worker, "remove-server", request),
    skills: (request) => peer.ask(worker, "skills", request),
    "add-skill": (request) => peer.ask(worker, "add-skill", request),
    "switch-skill": (request) => peer.ask(worker, "switch-skill", request),
    "start-sign-in": (request) => peer.ask(worker, "start-sign-in", request),
    "await-sign-in": (request) => peer.ask(worker, "await-sign-in", request),
    "finish-sign-in": (request) => peer.ask(worker, "finish-sign-in", request),
    "close-sign-in": (request) => peer.ask(worker, "close-sign-in", request),
  });
  const doctor = serve(doctorProtocol, { examine: (request) => peer.ask(worker, "examine", request) });
  return [actors.of((path) => (path === "doctor" ? doctor : served))];
}) satisfies HostPart;
